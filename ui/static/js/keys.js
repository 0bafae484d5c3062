// Keyboard shortcuts. An element with data-key is clicked, or focused if it is a field; j and k
// walk the elements with data-item. No key acts on a board by itself.

let prefix = "";

/** @param {number} step */
function walk(step) {
  const items = [...document.querySelectorAll("[data-item]")];
  const at = items.indexOf(document.activeElement);
  items[Math.max(0, Math.min(items.length - 1, at + step))]?.focus();
}

/** @param {KeyboardEvent} event @param {HTMLInputElement} field */
function inField(event, field) {
  if (event.key === "Escape" && !field.closest("dialog")) {
    event.preventDefault();
    field.blur();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !("noSend" in field.dataset)) {
    event.preventDefault();
    field.form?.requestSubmit(field.form.querySelector("button:not([type=button])"));
  }
}

/** @param {string} keys @returns {boolean} whether they meant anything */
function press(keys) {
  if (keys === "j" || keys === "k") {
    walk(keys === "j" ? 1 : -1);
    return true;
  }
  const target = document.querySelector(`[data-key="${CSS.escape(keys)}"]`);
  target?.matches("input, textarea") ? target.focus() : target?.click();
  return target !== null;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return inField(event, event.target);
  if (event.key === "Escape") document.querySelector(".menu[open] > summary")?.click();
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const keys = prefix + event.key;
  prefix = keys === "g" ? "g " : "";
  if (press(keys)) event.preventDefault();
});
