// Keeps the accept form's words true to the files that are ticked.
import { count, on, show } from "./dom.js";

/** @returns {HTMLInputElement[]} */
const boxes = () => [...document.querySelectorAll("input[name=paths]")];

function update() {
  const form = document.getElementById("accept");
  if (!form) return;
  const all = boxes(), ticked = all.filter((box) => box.checked), deleted = ticked.filter((box) => "deleted" in box.dataset);
  show(form, { files: count(ticked.length, "file"), deletions: deleted.length === 1 ? deleted[0].value : count(deleted.length, "file") });
  form.querySelector("button.primary").disabled = ticked.length === 0;
  Object.assign(document.querySelector("[data-all-files]"), { checked: ticked.length === all.length, indeterminate: ticked.length % all.length > 0 });
  const yes = form.elements.deletions;
  if (!yes) return;
  // A yes to some deletions is no yes to others.
  yes.checked &&= yes.dataset.for === String(deleted.length);
  yes.dataset.for = String(deleted.length);
  yes.disabled = yes.parentElement.hidden = deleted.length === 0;
}

on("baton:shown", "#acceptance", update);
on("change", "input[name=paths]", update);
on("change", "[data-all-files]", ({ checked }) => {
  for (const box of boxes()) box.checked = checked;
  update();
});
on("baton:done", "#accept", (_, { detail }) => (detail.reply.commit = detail.reply.commit.slice(0, 7)));
on("close", "#accepted", () => location.reload());
