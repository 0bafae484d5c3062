// Reads a form into JSON. A field's name is its path, such as limits.budget, and data-as says how
// to read it. An empty field leaves its key out.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** @param {HTMLFormElement} form @returns {Field[]} */
const fieldsOf = (form) => [...form.elements].filter((f) => f.name && !f.matches(":disabled, [data-as=nothing]"));

/** @param {Field} field @param {unknown} before what the body held at the field's path */
function valueOf(field, before) {
  const text = field.value.trim();
  switch (field.dataset.as ?? field.type) {
    case "lines":
      return text ? text.split(/\s*\n\s*/) : undefined;
    case "json":
      return JSON.parse(text);
    case "exact":
      return field.value;
    case "unless":
      return field.checked ? before || undefined : false;
    case "number":
      return text ? Number(text) : undefined;
    case "checkbox":
      if (!field.hasAttribute("value")) return field.checked || undefined;
      if (field.checked) (before ??= []).push(field.value);
      return before;
  }
  return text || undefined;
}

/**
 * Lays a form's fields over body.
 * @template T
 * @param {HTMLFormElement} form
 * @param {T} body
 * @returns {T}
 */
export function read(form, body) {
  for (const field of fieldsOf(form)) {
    const path = [...field.name.split("."), ...(field.dataset.entry ? [field.dataset.entry] : [])];
    const key = path.pop(), holder = path.reduce((object, step) => (object[step] ??= {}), body);
    holder[key] = valueOf(field, holder[key]);
  }
  return body;
}

/** Sets a form whose names are plain keys. @param {HTMLFormElement} form @param {Record<string, any>} values */
export function fill(form, values) {
  for (const field of fieldsOf(form)) {
    const value = values[field.name];
    if (field.type === "checkbox") field.checked = value ?? field.dataset.as === "unless";
    else field.value = [value ?? ""].flat().join("\n");
  }
}
