// Colours code in the browser, which spares the hub the time. The highlighter loads on first need.

const MAX_HUNK = 50_000; // characters

/** Colours the patches and fenced code in root. @param {ParentNode} root */
export async function highlight(root) {
  const patches = root.querySelectorAll(".patch"), fences = root.querySelectorAll(".prose code[class^=language-]");
  if (patches.length + fences.length === 0) return;
  const { default: hljs } = await import("../third_party/highlight.js").catch(() => ({}));
  /** @param {string} language @param {Element[]} lines */
  const colour = (language, lines) => {
    const code = lines.map((line) => line.textContent).join("\n");
    if (!hljs?.getLanguage(language) || code.length > MAX_HUNK) return;
    const html = hljs.highlight(code, { language, ignoreIllegals: true }).value; // the code is escaped in it
    const pieces = lines.length === 1 ? [html] : splitLines(html);
    lines.forEach((line, i) => (line.innerHTML = pieces[i]));
  };
  for (const code of fences) colour(code.className.slice("language-".length), [code]);
  for (const patch of patches) sides(patch).forEach((lines) => colour(patch.dataset.language, lines));
}

/** The old and the new side of each hunk, which are each real code. @param {Element} patch */
function sides(patch) {
  /** @type {Element[][]} */
  const all = [[], []];
  for (const row of patch.children) {
    if (row.matches(".hunk")) all.push([], []);
    if (row.matches(".del, .same")) all.at(-2).push(row.lastElementChild);
    if (row.matches(".add, .same")) all.at(-1).push(row.lastElementChild);
  }
  return all;
}

/** Cuts HTML into lines, opening again on each the spans that the last left open. @param {string} html */
function splitLines(html) {
  const open = [];
  return html.split("\n").map((line) => {
    const whole = open.join("") + line;
    for (const [tag] of line.matchAll(/<\/?span[^>]*>/g)) tag[1] === "/" ? open.pop() : open.push(tag);
    return whole;
  });
}
