// The graph opens where the work is.
import { on } from "./dom.js";

const busy = ".node:is(.is-needs_you, .is-failed, .is-running, .is-landing)";
document.querySelector(busy)?.scrollIntoView({ block: "nearest", inline: "center" });

// Pointing at a task in the graph picks out its edges.
for (const type of ["pointerover", "focusin"]) {
  on(type, "#graph", (graph, { target }) => {
    const id = target.closest("[data-node]")?.dataset.node;
    for (const edge of graph.querySelectorAll("path")) edge.classList.toggle("near", edge.dataset.from === id || edge.dataset.to === id);
  });
}
