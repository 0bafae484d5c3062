// Brings part of the page up to date without taking anything from the person who is using it:
// focus, scroll position, what they have unfolded, and what they have typed.
import { Idiomorph } from "../third_party/idiomorph.js";
import { on } from "./dom.js";

/** @type {WeakSet<Element>} */
const touched = new WeakSet();
on("input", "input, textarea, select", (field) => touched.add(field));
on("reset", "form", (form) => [...form.elements].forEach((field) => touched.delete(field)));

/** @param {Element} element */
const inUse = (element) => element.matches("[data-own], dialog[open]") ||
  [...element.querySelectorAll("textarea")].some((field) => touched.has(field) && field.value && field.form);

/**
 * Makes region into html, which may be several elements.
 * Left alone are elements marked data-keep, those that scripts made (data-own), and regions
 * within it, which fetch themselves: nested hears of those.
 * @param {HTMLElement} region
 * @param {DocumentFragment} html
 * @param {(old: HTMLElement, fresh: HTMLElement) => void} nested
 * @returns {boolean} false if some of the old page had to stay for the person's sake
 */
export function morph(region, html, nested) {
  const focused = document.activeElement;
  let whole = true;
  const spare = () => (whole = false);
  Idiomorph.morph(region, [...html.children], {
    morphStyle: "outerHTML",
    callbacks: {
      beforeNodeMorphed(old, fresh) {
        if (!(old instanceof HTMLElement) || old === region) return true;
        if (old.dataset.src && fresh.dataset.src) {
          nested(old, fresh);
          return false;
        }
        return touched.has(old) || old.matches("dialog[open]") ? spare() : !old.matches("[data-keep]");
      },
      beforeNodeRemoved: (old) => (old instanceof Element && inUse(old) ? spare() : true),
      beforeAttributeUpdated: (name) => name !== "open" && name !== "aria-busy",
    },
  });
  if (focused !== document.activeElement && focused?.isConnected) focused.focus({ preventScroll: true });
  return whole;
}
