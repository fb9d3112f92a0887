"""Read from nbgrader's gradebook what each cell has earned, and what the marker said."""

from collections import defaultdict
from dataclasses import dataclass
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
    def score(self) -> float:
        return (self.auto or 0 if self.by_hand is None else self.by_hand) + (self.extra or 0)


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
