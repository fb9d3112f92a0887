"""From a master (jupytext, with solutions) to the instructor's and the student's notebook."""

from copy import deepcopy
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from autograder.course.releasing import give_ids, notebook_bytes, released_version
from autograder.course.stated_points import with_points_stated
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.diagram_places import with_diagrams
from lmcourse.support.lecture_labels import without_labels
from lmcourse.support.locations import CHAPTERS, NOTEBOOKS
from lmcourse.support.notebook_file import (
    FORMAT_VERSION,
    as_cell,
    cells_of,
    edition_of,
    id_from_text,
)

CLAIM_TAG = "claim"


def master_paths() -> list[Path]:
    paths = sorted(CHAPTERS.glob("*/master.py"))
    if not paths:
        raise FileNotFoundError(f"There are no masters in {CHAPTERS}. Use the full course.")
    return paths


def read_master(path: Path) -> NotebookNode:
    """The whole master, with the cells that hold the prose's claims, and with stable cell ids."""
    notebook: NotebookNode = jupytext.read(path, fmt="py:percent")
    ours = notebook.metadata.get("lmcourse", {})
    notebook.metadata = nbformat.from_dict(
        {
            "kernelspec": notebook.metadata.kernelspec,
            "language_info": {"name": "python"},
            "lmcourse": {"notebook": path.parent.name, "format": FORMAT_VERSION, **ours},
        }
    )
    for cell, text in zip(notebook.cells, with_points_stated(cells_of(notebook))):
        cell.source = with_diagrams(text, path.parent)
        cell.metadata = NotebookNode(
            {k: cell.metadata[k] for k in {"nbgrader", "tags"} & {*cell.metadata}}
        )
    cells = cells_of(notebook)
    give_ids(notebook, (c.grade_id or id_from_text(without_labels(c.source)) for c in cells))
    return notebook


def source_version(master: NotebookNode) -> NotebookNode:
    """What nbgrader calls the source: solutions and hidden tests, but not our claims."""
    notebook = deepcopy(master)
    notebook.cells = [cell for cell in notebook.cells if CLAIM_TAG not in as_cell(cell).tags]
    notebook.metadata.lmcourse.edition = edition_of(cells_of(released_version(notebook)))
    return notebook


def student_version(master: NotebookNode) -> NotebookNode:
    return released_version(source_version(master))


def build(*, write: bool) -> list[str]:
    """The notebooks that differ from their masters. `write` mends them."""
    wanted = {
        NOTEBOOKS / f"{path.parent.name}.ipynb": notebook_bytes(student_version(read_master(path)))
        for path in master_paths()
    }
    stale = [p for p in wanted if not p.exists() or p.read_text("utf-8") != wanted[p].decode()]
    for path in stale if write else []:
        replace_file(path, wanted[path])
    return [path.relative_to(NOTEBOOKS).as_posix() for path in stale]
