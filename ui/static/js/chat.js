// A chat's message box and its mode strip.
import { on } from "./dom.js";

/** @returns {HTMLButtonElement[]} */
const modes = () => [...document.querySelectorAll("#strip button")];

/** The mode that the person has picked and the hub may not have heard of yet. @type {string | undefined} */
let picked;
/** Names the message in the box, so that sending it again after a lost answer does not repeat it. */
let key = "";

on("click", "#strip button", (button) => {
  picked = button.dataset.mode;
  for (const other of modes()) other.ariaPressed = String(other === button);
});
on("baton:done", "#strip [data-api]", ({ dataset }) => picked === dataset.mode && (picked = undefined));

document.addEventListener("keydown", (event) => {
  const all = modes();
  if (!all.length || !event.ctrlKey || !event.altKey || event.code !== "KeyM" || event.getModifierState("AltGraph")) return;
  event.preventDefault();
  all[(all.findIndex((button) => button.ariaPressed === "true") + 1) % all.length].click();
});

on("keydown", "[data-chat]", (box, event) => {
  const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  if (event.key !== "Enter" || !plain || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  if (box.value.trim()) box.form.requestSubmit();
});
on("input", "[data-chat]", () => (key = ""));

on("baton:request", "form:has([data-chat])", (form, { target, detail: { body } }) => {
  if (target !== form) return; // one of its buttons has an operation of its own
  body.key = key ||= crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  if (form.id === "new-chat") body.mode = picked;
  else if (picked && !/^\/mode\s/i.test(body.text)) body.text = `/mode ${picked} ${body.text}`; // it must not overtake the switch
});

on("baton:done", "form#message:has([data-chat])", (form, { target }) => {
  if (target !== form) return;
  key = "";
  picked = undefined;
  if (new URLSearchParams(location.search).has("before")) history.replaceState(null, "", location.pathname);
  const feed = document.getElementById("feed");
  feed.scrollTop = feed.scrollHeight;
});
