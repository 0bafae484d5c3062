// One event stream for all tabs, since a browser allows only six connections to a host. The tab that
// was last shown holds it, so that a frozen tab never does, and passes events on to the others.

/**
 * @typedef {object} HubEvent
 * @property {string} board
 * @property {string} [task]
 * @property {boolean} [journal]
 * @property {string} [alert]
 * @property {string} [text]
 */

/** @typedef {{event?: HubEvent, online?: boolean, first?: boolean}} News first: this tab heard it from the hub */

const tabs = new BroadcastChannel("baton");
/** @type {((news: News) => void)[]} */
const listeners = [];
/** @type {AbortController | undefined} */
let claim;

/** @param {(news: News) => void} listener */
export function listen(listener) {
  listeners.push(listener);
}

/** @param {News} news */
const hear = (news) => listeners.forEach((listener) => listener(news));
tabs.onmessage = ({ data }) => hear(data);

/** @param {News} news */
function tell(news) {
  hear({ ...news, first: true });
  tabs.postMessage(news);
}

/** Streams until signal aborts. @param {AbortSignal} signal */
async function stream(signal) {
  while (!signal.aborted) {
    const source = new EventSource("/api/v1/events");
    source.onopen = () => tell({ online: true });
    source.onmessage = ({ data }) => tell({ event: JSON.parse(data) });
    await new Promise((resolve) => (source.onerror = signal.onabort = resolve));
    source.close();
    if (signal.aborted) return;
    tell({ online: false });
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/** Takes the stream over, or else waits in line for it. @param {boolean} steal */
function take(steal) {
  claim?.abort();
  const { signal } = (claim = new AbortController());
  if (navigator.locks) {
    navigator.locks.request("baton:stream", steal ? { steal } : { signal }, () => stream(signal))
      .catch(() => signal.aborted || take(false));
  } else if (steal) {
    stream(signal); // Plain HTTP to another machine has no locks. There, each visible tab streams.
  }
}

if (document.getElementById("top")) {
  take(!document.hidden);
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden || !navigator.locks) take(!document.hidden);
  });
}
