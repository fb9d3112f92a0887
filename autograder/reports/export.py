"""`lmgrade export`: the grades as CSV. No grade is never written as 0, unless that is asked for."""

from collections.abc import Iterator, Sequence
from typing import Literal

from autograder.books.standings import Standing, Standings
from autograder.course.spreadsheet_text import csv_text

Layout = Literal["assignment", "exercise", "student"]
Row = dict[str, object]

_COLUMNS = [
    *("student", "assignment", "status", "auto_score", "score", "max_score", "unmarked", "detail"),
    *("name", "handed_in", "days_late", "late_penalty", "final"),
]


def final_score(standing: Standing, missing_as_zero: bool) -> float | None:
    return 0 if missing_as_zero and standing.handed_in_nothing else standing.final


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
    return csv_text([columns, *([row.get(column) for column in columns] for row in rows)])


def _score_so_far(standing: Standing, missing_as_zero: bool) -> float | None:
    return 0 if missing_as_zero and standing.handed_in_nothing else standing.score


def _row(each: Standings, standing: Standing, missing_as_zero: bool) -> Row:
    remarks = [*(hold.to_instructor for hold in standing.holds), standing.which_attempt]
    values = [
        *(standing.person.id, each.name, standing.status, standing.auto_score),
        *(_score_so_far(standing, missing_as_zero), each.max_score, standing.unmarked),
        " ".join(filter(None, [*remarks, standing.detail])),
        *(standing.person.name, each.course.calendar.show(standing.time)),
        *(standing.days_late or None, standing.penalty or None),
        final_score(standing, missing_as_zero),
    ]
    return dict(zip(_COLUMNS, values, strict=True))


def _exercises(each: Standings, standing: Standing, layout: Layout) -> Row:
    parts = each.parts if layout == "exercise" else []
    return {f"{p.id}_" if p.id in _COLUMNS else p.id: standing.score_of(p) for p in parts}


def _totals(assignments: Sequence[Standings], missing_as_zero: bool) -> Iterator[Row]:
    for theirs in zip(*(each.students for each in assignments)):
        scores = [_score_so_far(standing, missing_as_zero) for standing in theirs]
        yield {
            "student": theirs[0].person.id,
            "name": theirs[0].person.name,
            **{each.name: score for each, score in zip(assignments, scores)},
            "total": _sum_of_all(scores),
            "max_total": sum(each.max_score for each in assignments),
            "unmarked": sum(standing.unmarked or 0 for standing in theirs),
            "final": _sum_of_all([final_score(standing, missing_as_zero) for standing in theirs]),
        }


def _sum_of_all(scores: list[float | None]) -> float | None:
    """A total is empty until every assignment in it has a score."""
    known = [score for score in scores if score is not None]
    return round(sum(known), 6) if known == scores else None
