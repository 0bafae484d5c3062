// The inbox changes under the pointer. A click on an ask that has only just moved there may have been
// meant for another, so it answers nothing.
import { on } from "./dom.js";

const REACTION = 700; // milliseconds

/** @returns {Map<Element, number>} */
const places = () => new Map([...document.querySelectorAll("#inbox .ask")].map((ask) => [ask, ask.getBoundingClientRect().top]));
/** @type {WeakMap<Element, number>} */
const movedAt = new WeakMap();
let before = new Map();

on("baton:showing", "main", () => (before = places()));
on("baton:shown", "main", () => {
  for (const [ask, top] of places()) {
    if (!before.has(ask) || Math.abs(before.get(ask) - top) > 8) movedAt.set(ask, performance.now());
  }
});
on("baton:request", "#inbox .ask", (ask, { detail }) => {
  if (performance.now() - movedAt.get(ask) < REACTION) detail.refusal = "This moved as you clicked. Read it, then answer again.";
});
