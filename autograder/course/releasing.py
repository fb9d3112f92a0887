"""From a source notebook to what students get, by the steps of nbgrader's `generate_assignment`."""

import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from lmcourse.support.notebook_file import cells_of, edition_of


def released_version(
    source: Mapping[str, Any], config: Any = None, where: object = "The notebook"
) -> NotebookNode:
    """Without solutions, hidden tests, rubrics or outputs, and stamped with its edition."""
    from nbgrader import preprocessors as steps
    from nbgrader.nbgraderformat import ValidationError

    notebook: NotebookNode = nbformat.from_dict(deepcopy(source))
    for raw, cell in zip(notebook.cells, cells_of(source)):
        raw.source = cell.source
        if cell.kind == "code":
            raw.outputs, raw.execution_count = [], None
    try:
        for step in (
            steps.CheckCellMetadata,
            steps.LockCells,
            steps.ClearSolutions,
            steps.ClearHiddenTests,
            steps.ClearMarkScheme,
        ):
            notebook, _ = step(config=config).preprocess(notebook, {})
    except (RuntimeError, ValidationError) as error:
        reason = str(error).splitlines()[0]
        raise ValueError(f"{where} is not a valid nbgrader source: {reason}. Mend it.") from error
    for cell in notebook.cells:
        _drop_unshown_pictures(cell)
    notebook.metadata.pop("widgets", None)  # their saved state may hold a solution's results
    if "lmcourse" in notebook.metadata:
        notebook.metadata.lmcourse.edition = edition_of(cells_of(notebook))
    return notebook


def _drop_unshown_pictures(cell: NotebookNode) -> None:
    """A picture that was pasted into a solution stays attached to the cell."""
    text = unquote(cell.source)
    shown = {
        name: picture
        for name, picture in cell.pop("attachments", {}).items()
        if re.search(rf"attachment:{re.escape(unquote(name))}(?![\w.])", text)
    }
    if shown:
        cell.attachments = shown
