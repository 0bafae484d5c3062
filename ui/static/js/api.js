// Calls to the hub. The cookie opens pages; acting also takes the key that signing in leaves in the
// address's fragment, and that from then on only this origin can read.

const given = /^#key=(\w+)$/.exec(location.hash);
if (given) {
  // Another site could link here with a key of its own, to spoil ours. So it is tried first.
  sessionStorage.setItem("baton:key", given[1]);
  history.replaceState(null, "", location.pathname + location.search);
}
const signedIn = adoptKey();

async function adoptKey() {
  const key = sessionStorage.getItem("baton:key");
  const response = key && (await fetch("/api/v1/modes", { headers: { "X-Baton-Key": key } }).catch(() => null));
  if (!response) return;
  if (response.status !== 401) localStorage.setItem("baton:key", key);
  sessionStorage.removeItem("baton:key");
}

/**
 * Fetches from the hub, and throws its message if it refuses.
 * @param {string} url
 * @param {RequestInit} init
 */
export async function request(url, init) {
  const response = await fetch(url, init).catch(() => {
    throw new Error("The hub is not answering. Run baton to start it again.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ message: `The hub answered ${response.status}.` }));
  throw Object.assign(new Error(refusal.message), { status: response.status });
}

/**
 * Performs an operation of the JSON API.
 * @param {string} method
 * @param {string} url
 * @param {object | null} [body]
 * @returns {Promise<any>}
 */
export async function call(method, url, body) {
  await signedIn;
  const headers = { "Content-Type": "application/json", "X-Baton-Key": localStorage.getItem("baton:key") ?? "" };
  const response = await request(url, { method, headers, body: body ? JSON.stringify(body) : undefined });
  return response.status === 204 ? {} : response.json();
}
