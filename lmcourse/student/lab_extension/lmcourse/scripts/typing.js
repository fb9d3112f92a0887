// A notebook draws its cells a few at a time, and Run All may make the last one active before that.
// Once it is drawn JupyterLab takes the focus from any editor, and what is typed acts as commands.

export function keepTyping(panel) {
  const notebook = panel.content;
  notebook.activeCellChanged.connect(async (_, cell) => {
    if (!cell?.isPlaceholder()) return;
    await cell.ready;
    const editor = notebook.activeCell?.editor;
    // JupyterLab waits for the same promise and is next in line, so give the focus back after it.
    if (editor?.hasFocus()) queueMicrotask(() => editor.focus());
  }, panel);
}
