"""The notebook that a marker reads: the source, with the student's work and our reports in it."""

from collections import defaultdict
from collections.abc import Mapping
from html import escape
from typing import Any

from autograder.books.mark_history import EarlierMark, History
from autograder.books.result import Result
from autograder.course.assignment import Assignment
from autograder.course.releasing import without_marker_lines
from autograder.grading.intake.answers import SubmittedWork
from autograder.grading.sanitising import Sanitiser
from lmcourse.exercises.report import Report
from lmcourse.support.notebook_file import Cell, as_cell

RawCell = dict[str, Any]

OWN_CELL = "student-"  # how the ids of a student's own cells start
OUR_NOTES = ("rubric-", "earlier-")
OWN_CODE, OWN_PROSE = "# The student's own cell\n", "**Student's note:** "


def marker_cells(
    assignment: Assignment,
    work: SubmittedWork | None,
    reports: Mapping[int, Report],
    sanitiser: Sanitiser,
) -> list[RawCell]:
    answers = work.answers if work else {}
    # Answers come first, so that they are shown whole even if the room runs out.
    filled = {
        source_index: _filled(assignment.cells[source_index].kind, cell, sanitiser)
        for source_index, cell in answers.items()
    }
    extras: dict[int, list[RawCell]] = defaultdict(list)
    for number, extra in enumerate(work.extras if work else []):
        cell = _filled("code" if extra.cell.kind == "code" else "markdown", extra.cell, sanitiser)
        remark = OWN_CODE if extra.cell.kind == "code" else OWN_PROSE
        own = {"id": f"{OWN_CELL}{number}", "metadata": {}, "source": remark + cell["source"]}
        extras[extra.after].append(cell | own)
    saved = {p.source_index: p.cell for p in (work.placed if work else []) if not p.is_own}
    cells = extras[-1]
    for source_index, (source, released) in enumerate(
        zip(assignment.notebook["cells"], assignment.released)
    ):
        cell = {"id": f"course-{source_index}", **source}
        if released.is_answer:
            cell.pop("attachments", None)
        cell["source"] = source["source"] if released.is_test else released.source
        if released.kind == "code":
            shown = (
                sanitiser.outputs(saved[source_index])
                if released.is_demo and source_index in saved
                else []
            )
            cell |= {"execution_count": None, "outputs": shown}
        if source_index in reports:
            cell["outputs"] = [_report_output(reports[source_index])]
        rubric = [_rubric(source_index, source)] if _is_written(released) else []
        cells += [cell | filled.get(source_index, {}), *rubric, *extras[source_index]]
    return cells


def marker_notebook(assignment: Assignment, cells: list[RawCell], result: Result) -> dict[str, Any]:
    lines = [result.cause, *result.repairs] if result.cause else result.repairs
    items = "".join(f"<li>{_as_html(line)}</li>" for line in lines)
    notice = f"<div><strong>Status: {result.status}</strong><ul>{items}</ul></div>"
    first = {"cell_type": "markdown", "id": "lmgrade-status", "metadata": {}, "source": notice}
    metadata = assignment.notebook.get("metadata", {})
    return {"cells": [first, *cells], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def with_earlier_marks(notebook: dict[str, Any], history: History) -> dict[str, Any]:
    """Under each cell, a note of the marks that it had."""
    cells = []
    for cell in notebook["cells"]:
        cells.append(cell)
        for number, mark in enumerate(history.out_of_date):
            if mark.cell == as_cell(cell).grade_id:
                text = _earlier_note(mark, mark.digest == history.digest_of(mark.cell))
                note = {"cell_type": "markdown", "metadata": {}, "source": text}
                cells.append(note | {"id": f"earlier-{number}"})
    return notebook | {"cells": cells}


def _is_written(cell: Cell) -> bool:
    return cell.is_answer and cell.kind == "markdown"


def _rubric(source_index: int, model: RawCell) -> RawCell:
    lines = without_marker_lines(model["source"]).splitlines()
    text = "\n".join(f"> {line}" for line in ["**For the marker: the model answer.**", "", *lines])
    cell = {"cell_type": "markdown", "id": f"rubric-{source_index}", "metadata": {}, "source": text}
    return cell | ({"attachments": model["attachments"]} if "attachments" in model else {})


def _earlier_note(mark: EarlierMark, is_same_answer: bool) -> str:
    given = mark.given
    what = "This answer" if is_same_answer else "An earlier answer"
    points = "" if given.score is None else f" had {given.score:g} of {mark.max_points or 0:g}"
    extra = f", with {given.extra:g} of extra credit" if given.extra else ""
    outcome = "Its points have changed." if is_same_answer else "That no longer counts."
    lines = [f"Comment: {given.comment}"] if given.comment and not is_same_answer else []
    lines += [f"The answer was: {mark.answer}"] if mark.answer and not is_same_answer else []
    items = "".join(f"<li>{_as_html(line)}</li>" for line in lines)
    heading = f"For the marker. {what}{points or ' was marked'}{extra}. {outcome}"
    return f"<blockquote><strong>{heading}</strong><ul>{items}</ul></blockquote>"


def _as_html(line: str) -> str:
    """On one line, so that a file's name cannot end the block of HTML, or start maths."""
    return (
        escape(" ".join(line.split())).replace("`", "").replace("$", "&#36;").replace("\\", "&#92;")
    )


def _filled(kind: str, cell: Cell, sanitiser: Sanitiser) -> RawCell:
    if kind != "code":
        return {"cell_type": kind, "source": sanitiser.prose(cell)}
    return {
        "cell_type": "code",
        "source": sanitiser.text(cell.source),
        "execution_count": None,
        "outputs": sanitiser.outputs(cell),
    }


def _report_output(report: Report) -> dict[str, Any]:
    data = {"text/plain": repr(report), "text/html": report._repr_html_()}
    return {"output_type": "execute_result", "execution_count": None, "data": data, "metadata": {}}
