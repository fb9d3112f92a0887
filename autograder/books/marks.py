"""Read from nbgrader's gradebook what each cell has earned, and what the marker said."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    SubmittedAssignment,
    SubmittedNotebook,
)
from sqlalchemy import select


@dataclass(frozen=True)
class CellGrade:
    cell: str
    auto: float | None
    by_hand: float | None
    extra: float | None
    is_waiting: bool  # for the marker

    @property
    def has_score(self) -> bool:
        return self.auto is not None or self.by_hand is not None

    @property
    def points(self) -> float:
        return self.auto or 0 if self.by_hand is None else self.by_hand

    @property
    def score(self) -> float:
        return self.points + (self.extra or 0)


def total_of(grades: Sequence[CellGrade], max_score: float) -> float:
    """Optional parts can make up for lost points. Only extra credit goes beyond the maximum."""
    earned = min(sum(grade.points for grade in grades), max_score)
    return round(earned + sum(grade.extra or 0 for grade in grades), 6)


def shared_in_team(
    own: Sequence[CellGrade], team: Sequence[Sequence[CellGrade]]
) -> list[CellGrade]:
    """A cell with no mark of its own takes that of the team's other copies, if they agree."""
    given = defaultdict(set)
    for grade in (grade for copy in team for grade in copy):
        if grade.by_hand is not None and not grade.is_waiting:
            given[grade.cell].add(grade.by_hand)
    return [
        replace(grade, by_hand=min(given[grade.cell]), is_waiting=False)
        if (grade.by_hand is None or grade.is_waiting) and len(given[grade.cell]) == 1
        else grade
        for grade in own
    ]


def read_grades(book: Any, name: str) -> dict[str, list[CellGrade]]:
    """By student."""
    columns = Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade
    grades = defaultdict(list)
    for student, *values in book.db.execute(_query(Grade, name, *columns)):
        grades[student].append(CellGrade(*values))
    return grades


def read_comments(book: Any, name: str) -> dict[str, dict[str, str]]:
    """By student and cell."""
    comments: dict[str, dict[str, str]] = defaultdict(dict)
    query = _query(Comment, name, Comment.manual_comment).where(Comment.manual_comment != "")
    for student, cell, comment in book.db.execute(query):
        comments[student][cell] = comment
    return comments


def _query(table: Any, name: str, *columns: Any) -> Any:
    return (
        select(SubmittedAssignment.student_id, BaseCell.name, *columns)
        .select_from(table)
        .join(BaseCell, BaseCell.id == table.cell_id)
        .join(SubmittedNotebook, SubmittedNotebook.id == table.notebook_id)
        .join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
        .join(Assignment, Assignment.id == SubmittedAssignment.assignment_id)
        .where(Assignment.name == name)
    )
