// What the buttons of the notes do.
import { lab } from "./lab.js";

const SETTLING_FRAMES = 20;
const STUDENT_ACTS = ["pointerdown", "wheel", "keydown"];

export function run(panel, cells) {
  return lab.NotebookActions.runCells(panel.content, cells, panel.sessionContext);
}

export async function reveal(panel, cell) {
  const notebook = panel.content;
  notebook.activeCellIndex = notebook.widgets.indexOf(cell);
  notebook.deselectAll();
  await notebook.scrollToItem(notebook.activeCellIndex, "center");
  const settling = new AbortController();
  const { signal } = settling;
  for (const act of STUDENT_ACTS) {
    notebook.node.addEventListener(act, () => settling.abort(), { signal, capture: true, passive: true });
  }
  // A cell's height is only a guess until it comes into sight, so aim again as the page settles.
  // Whoever clicks, scrolls or types meanwhile has the page: it must not move under the pointer.
  for (let frame = 0; frame < SETTLING_FRAMES && !signal.aborted && !cell.isDisposed; frame++) {
    // What went wrong is at the cell's foot, so that must be in view even if the cell is tall.
    const isTall = cell.node.offsetHeight > notebook.node.offsetHeight / 2;
    cell.node.scrollIntoView({ block: isTall ? "end" : "center" });
    await new Promise(requestAnimationFrame);
  }
  settling.abort();
}
