"""From a source notebook to what students get, by the steps of nbgrader's `generate_assignment`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import cache, lru_cache
from itertools import chain, count
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from autograder.course.dropped_exercises import with_stand_ins
from autograder.course.stated_points import with_points_stated
from lmcourse.support.lecture_labels import without_labels
from lmcourse.support.notebook_file import (
    FORMAT_VERSION,
    Cell,
    as_cell,
    cells_of,
    edition_of,
    id_from_text,
)

_LONGEST_STEM = 60  # nbformat allows an id 64 characters


def without_marker_lines(source: str) -> str:
    """A model answer or a mark scheme, as a person should read it."""
    return re.sub(r"(?m)^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?", "", source)


def released_version(
    source: Mapping[str, Any], config: Any = None, where: object = "The notebook"
) -> NotebookNode:
    """With no solution, hidden test, contract, rubric or output, and with its edition."""
    from nbgrader import preprocessors as steps
    from nbgrader.nbgraderformat import ValidationError

    notebook: NotebookNode = nbformat.from_dict(as_graded(source))
    _check_ids(cells_of(notebook), where)
    for raw in (raw for raw in notebook.cells if raw.cell_type == "code"):
        raw.outputs, raw.execution_count = [], None
    cell_steps = (
        steps.LockCells,
        steps.ClearSolutions,
        steps.ClearHiddenTests,
        steps.ClearMarkScheme,
    )
    try:
        _check_metadata(json.dumps([c for c in notebook.cells if "nbgrader" in c.metadata]))
        for step in cell_steps:
            notebook, _ = _naming_the_cell(step)(config=config).preprocess(notebook, {})
    except (RuntimeError, ValidationError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise ValueError(f"{where} is not a valid nbgrader source: {reason}. Mend it.") from error
    for cell in notebook.cells:
        _drop_unshown_pictures(cell)
    notebook.metadata.pop("widgets", None)  # their saved state may hold a solution's results
    notebook.metadata.setdefault("lmcourse", {"format": FORMAT_VERSION})
    notebook.metadata["lmcourse"]["edition"] = edition_of(cells_of(notebook))
    return notebook


def notebook_bytes(notebook: Mapping[str, Any]) -> bytes:
    """As Jupyter saves it."""
    return f"{nbformat.writes(nbformat.from_dict(notebook))}\n".encode()


def as_graded(source: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with stand-ins and no contracts or labels, in which each heading states its points."""
    notebook = deepcopy(dict(source))
    kept = [raw for raw in notebook["cells"] if not as_cell(raw).is_contract]
    notebook["cells"] = with_stand_ins(kept)
    for raw, text in zip(notebook["cells"], with_points_stated(cells_of(notebook))):
        raw["source"] = without_labels(text)
    # Merged notebooks share ids, and one of an older format has none.
    cells = cells_of(notebook)
    give_ids(notebook, (cell.id or cell.grade_id or id_from_text(cell.source) for cell in cells))
    return notebook


def give_ids(notebook: dict[str, Any], wanted: Iterable[str]) -> None:
    """One that is taken gets a number. nbformat would warn, and put a random one in its place."""
    taken = set()
    for raw, id in zip(notebook["cells"], wanted):
        numbered = (f"{id[:_LONGEST_STEM]}-{number}" for number in count(2))
        raw["id"] = next(each for each in chain([id], numbered) if each not in taken)
        taken.add(raw["id"])
    notebook["nbformat_minor"] = 5  # the first with ids


@lru_cache(maxsize=64)
def _check_metadata(cells: str) -> None:
    """Given as JSON, to be checked once: nbgrader checks its whole schema again for each cell."""
    from nbgrader.preprocessors import CheckCellMetadata

    CheckCellMetadata().preprocess(nbformat.from_dict({"cells": json.loads(cells)}), {})


@cache
def _naming_the_cell(step: Any) -> Any:
    def preprocess_cell(self: Any, cell: Any, *rest: Any) -> Any:
        label = as_cell(cell).label
        try:
            return step.preprocess_cell(self, cell, *rest)
        except RuntimeError as error:
            raise RuntimeError(f"in {label}: {error}") from error

    return type(step.__name__, (step,), {"preprocess_cell": preprocess_cell})


def _check_ids(cells: Sequence[Cell], where: object) -> None:
    ids = [cell.grade_id for cell in cells]
    for at, cell in enumerate(cells):
        if cell.grade_id and cell.grade_id in ids[:at]:
            raise ValueError(
                f"{where} has two cells with the ID `{cell.grade_id}`. Give the second, which "
                f"follows {cells[at - 1].label}, another in the Create Assignment panel."
            )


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
