"""A mark belongs to the answer that it was given for.

nbgrader has room for one mark a cell. So a table of ours in the same gradebook says which answers
those marks are for, and keeps the marks of other answers until one of these counts again.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sqlalchemy import JSON, Column, String, Table, delete, insert, select

from autograder.books.result import Result
from autograder.course.gradebook import OUR_TABLES, add_our_tables

_TABLE = Table(
    "lmgrade_mark_history",
    OUR_TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("history", JSON, nullable=False),
)


@dataclass(frozen=True)
class HandMark:
    """What a marker has entered for one cell."""

    score: float | None = None
    extra: float | None = None
    comment: str | None = None
    is_flagged: bool = False  # whether the score waits for another look

    def __bool__(self) -> bool:
        return self.score is not None or self.extra is not None or bool(self.comment)

    def is_waiting(self, tested: float | None) -> bool:
        """Whether a cell with this mark, and these points from its test, needs a person."""
        return tested is None if self.score is None else self.is_flagged


@dataclass(frozen=True)
class EarlierMark:
    cell: str
    digest: str  # of the answer that it was given for
    max_points: float | None
    answer: str
    given: HandMark


@dataclass(frozen=True)
class History:
    """Of one student in one assignment."""

    submission: str  # the digest of the files that the gradebook's marks are for
    digests: dict[str, str]  # by cell, of the answers in them
    points: dict[str, float]  # by cell, what those marks are out of
    earlier: list[EarlierMark] = field(default_factory=list)

    def digest_of(self, cell: str) -> str:
        """Where no answer could be read, a mark is for the files as a whole."""
        return self.digests.get(cell, self.submission)

    def is_replaced_in(self, later: "History", cell: str) -> bool:
        return self.submission != later.submission and self.digest_of(cell) != later.digest_of(cell)

    @property
    def out_of_date(self) -> list[EarlierMark]:
        """The marks that were for another answer, or out of other points."""
        return [
            mark
            for mark in self.earlier
            if mark.digest != self.digest_of(mark.cell)
            or mark.max_points != self.points.get(mark.cell)
        ]


def follow(
    before: History | None,
    given: Mapping[str, HandMark],
    result: Result,
    old_answers: Mapping[str, str],
) -> tuple[History, dict[str, HandMark]]:
    """The history once a new result is in, and the marks that hold for that result."""
    points = {mark.cell: mark.max_points for mark in result.marks}
    if before is None:  # nothing says which answers any marks were given for
        flagged = {cell: replace(mark, is_flagged=True) for cell, mark in given.items() if mark}
        return History(result.submission_digest, result.answer_digests, points), flagged
    known = before.digests if before.submission == result.submission_digest else {}
    after = History(result.submission_digest, known | result.answer_digests, before.points | points)
    shelf = {(mark.cell, mark.digest): mark for mark in before.earlier}
    holding = {}
    for cell in sorted({*given, *(mark.cell for mark in before.earlier)}):
        mark = given.get(cell, HandMark())
        out_of = before.points.get(cell)
        old = EarlierMark(cell, before.digest_of(cell), out_of, old_answers.get(cell, ""), mark)
        if before.is_replaced_in(after, cell):
            shelf.pop((cell, old.digest), None)
            if mark:
                shelf[cell, old.digest] = old
            if (returning := shelf.pop((cell, after.digest_of(cell)), None)) is None:
                continue
            old, mark = returning, returning.given
        if mark.score is not None and cell in points and points[cell] != old.max_points:
            shelf[cell, old.digest] = old
            mark = replace(mark, score=min(mark.score, points[cell]), is_flagged=True)
        holding[cell] = mark
    return replace(after, earlier=list(shelf.values())), holding


def read_histories(book: Any, name: str) -> dict[str, History]:
    """By student."""
    add_our_tables(book)
    rows = select(_TABLE.c.student, _TABLE.c.history).where(_TABLE.c.assignment == name)
    return {student: _from_json(saved) for student, saved in book.db.execute(rows)}


def read_history(book: Any, name: str, student: str) -> History | None:
    saved = book.db.scalar(select(_TABLE.c.history).filter_by(assignment=name, student=student))
    return _from_json(saved) if saved else None


def rescore_earlier(
    book: Any,
    name: str,
    student: str,
    digest: str,
    moves: Mapping[str, tuple[float | None, float | None]],
) -> bool:
    """Change the marks of an earlier answer, each from one score to another, if it has them."""
    if (history := read_history(book, name, student)) is None:
        return False
    earlier = []
    for mark in history.earlier:
        old, new = moves.get(mark.cell, (None, None))
        is_meant = mark.digest == digest and old is not None and mark.given.score == old
        earlier.append(replace(mark, given=replace(mark.given, score=new)) if is_meant else mark)
    write_history(book, name, student, replace(history, earlier=earlier))
    return earlier != history.earlier


def write_history(book: Any, name: str, student: str, history: History) -> None:
    """As part of the transaction that changes the marks."""
    book.db.execute(delete(_TABLE).filter_by(assignment=name, student=student))
    row = {"assignment": name, "student": student, "history": asdict(history)}
    book.db.execute(insert(_TABLE), row)


def _from_json(saved: dict[str, Any]) -> History:
    earlier = [EarlierMark(**m | {"given": HandMark(**m["given"])}) for m in saved["earlier"]]
    return History(saved["submission"], saved["digests"], saved["points"], earlier)
