// Tells a person who is looking elsewhere: by a count in the tab's title, and by a notification.
import { on } from "./dom.js";
import { listen } from "./stream.js";

const title = document.title;
const permission = () => globalThis.Notification?.permission ?? "denied";

on("baton:shown", "#needs", ({ dataset }) => (document.title = Number(dataset.count) ? `(${dataset.count}) ${title}` : title));

listen(({ event, first }) => {
  if (!first || !event?.alert || permission() !== "granted") return;
  const path = `/boards/${encodeURIComponent(event.board)}${event.task ? `/tasks/${encodeURIComponent(event.task)}` : ""}`;
  const note = new Notification(`Baton: ${event.board}`, { body: event.text, tag: `${path} ${event.text}` });
  note.onclick = () => open(path);
});

function showPermission() {
  const words = { granted: "Notifications are on.", default: "Notifications are off.", denied: "This browser blocks notifications from Baton." };
  document.querySelector("[data-notify]")?.toggleAttribute("hidden", permission() !== "default");
  document.querySelector("[data-notify-status]")?.replaceChildren(words[permission()]);
}

on("click", "[data-notify]", () => Notification.requestPermission().then(showPermission));
showPermission();
