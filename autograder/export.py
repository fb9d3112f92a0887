"""`lmgrade export`: the grades as CSV. No grade is never written as 0, unless that is asked for."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Literal

from autograder.result import Status
from autograder.spreadsheet_text import cell_text
from autograder.standings import Standing, Standings

Layout = Literal["assignment", "exercise", "student"]
Row = dict[str, object]

_COLUMNS = [
    *("student", "assignment", "status", "auto_score", "score", "max_score", "unmarked", "detail"),
    *("name", "handed_in", "days_late", "late_penalty"),
]


def final_score(standing: Standing, missing_as_zero: bool) -> float | None:
    return 0 if missing_as_zero and standing.status == Status.MISSING else standing.score


def export_csv(assignments: Sequence[Standings], layout: Layout, missing_as_zero: bool) -> str:
    if layout == "student":
        rows = list(_totals(assignments, missing_as_zero))
    else:
        rows = [
            _row(each, standing, missing_as_zero) | _exercises(each, standing, layout)
            for each in assignments
            for standing in each.students
        ]
    columns = list(dict.fromkeys(column for row in rows for column in row)) or _COLUMNS
    lines: list[Sequence[object]] = [
        columns,
        *([row.get(column) for column in columns] for row in rows),
    ]
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(cell_text, line) for line in lines)
    return output.getvalue()


def _row(each: Standings, standing: Standing, missing_as_zero: bool) -> Row:
    score, late = final_score(standing, missing_as_zero), standing.lateness
    values = [
        *(standing.person.id, each.name, standing.status, standing.auto_score, score),
        *(each.max_score, standing.unmarked, f"{standing.detail} {late.doubt}".strip()),
        *(standing.person.name, each.course.calendar.show(standing.time)),
        *(late.days or None, standing.penalty or None),
    ]
    return dict(zip(_COLUMNS, values, strict=True))


def _exercises(each: Standings, standing: Standing, layout: Layout) -> Row:
    parts = each.parts if layout == "exercise" else []
    return {part.id + "_" * (part.id in _COLUMNS): standing.score_of(part) for part in parts}


def _totals(assignments: Sequence[Standings], missing_as_zero: bool) -> Iterator[Row]:
    """A total is empty until every assignment in it has a score."""
    for theirs in zip(*(each.students for each in assignments)):
        scores = [final_score(standing, missing_as_zero) for standing in theirs]
        known = [score for score in scores if score is not None]
        yield {
            "student": theirs[0].person.id,
            "name": theirs[0].person.name,
            **{each.name: score for each, score in zip(assignments, scores)},
            "total": round(sum(known), 6) if known == scores else None,
            "max_total": sum(each.max_score for each in assignments),
            "unmarked": sum(standing.unmarked or 0 for standing in theirs),
        }
