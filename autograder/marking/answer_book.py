"""One question's marks, read from and written to nbgrader's own tables."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nbgrader.api import Comment, Grade, SubmittedAssignment, SubmittedNotebook, new_uuid
from sqlalchemy import bindparam, select, update

from autograder.books.mark_log import Change, Given, MarkLog, Step
from autograder.books.result import Result
from autograder.marking.class_work import ClassWork, answer_digest, identity_of
from autograder.marking.questions import Question

_GRADES, _COMMENTS = Grade.__table__, Comment.__table__
_NOTEBOOKS, _SUBMISSIONS = SubmittedNotebook.__table__, SubmittedAssignment.__table__


@dataclass(frozen=True)
class Answer:
    """One student's, to one question, with its mark as the gradebook has it now."""

    student: str
    result: Result
    digest: str
    identity: str
    given: Given
    tested: tuple[float | None, ...]  # by cell
    extra: float
    grade_ids: tuple[str, ...]
    comment_id: str | None  # a test with no answer cell has no room for a comment

    @property
    def is_waiting(self) -> bool:
        return self.given.is_flagged or None in self._points(self.given)

    @property
    def score(self) -> float | None:
        return self.score_with(self.given)

    @property
    def version(self) -> str:
        """Sent back with a mark, to show that its marker saw this answer in this state."""
        return f"{self.digest[:8]}-{hashlib.sha256(repr(self.given).encode()).hexdigest()[:8]}"

    def score_with(self, given: Given) -> float | None:
        known = [points for points in self._points(given) if points is not None]
        return round(sum(known), 6) if known else None

    def _points(self, given: Given) -> list[float | None]:
        return [auto if own is None else own for own, auto in zip(given.scores, self.tested)]


class AnswerBook:
    def __init__(self, book: Any, name: str, work: ClassWork) -> None:
        self._db = book.db
        self._work = work
        self.log = MarkLog(book, name)
        self._owners: dict[str, str] = {}  # by the id of a submitted notebook
        notebook = book.find_notebook(name, name)
        self._assignment_id, self._notebook_id = notebook.assignment_id, notebook.id
        graded = [*notebook.grade_cells, *notebook.task_cells]
        self._graded = {cell.name: (type(cell).__table__, cell.id) for cell in graded}
        commented = [*notebook.solution_cells, *notebook.task_cells]
        self._commented = {cell.name: cell.id for cell in commented}

    def has(self, question: Question) -> bool:
        return all(cell in self._graded for cell in question.part.cells)

    def maxima(self, question: Question) -> list[float]:
        """What each of its cells was worth at the last grading."""
        cells = (self._graded[cell] for cell in question.part.cells)
        return [self._db.scalar(select(t.c.max_score).filter_by(id=id)) for t, id in cells]

    def students(self) -> list[str]:
        wanted = select(_SUBMISSIONS.c.student_id).filter_by(assignment_id=self._assignment_id)
        return list(self._db.scalars(wanted))

    def waiting(self, question: Question) -> set[str]:
        """This is asked for every answer that is shown, so it reads one table alone."""
        is_asked = _GRADES.c.cell_id.in_(self._cell_ids(question))
        query = select(_GRADES.c.notebook_id).where(is_asked, _GRADES.c.needs_manual_grade)
        notebooks = set(self._db.connection().scalars(query).all())
        if not notebooks <= self._owners.keys():
            rows = select(_NOTEBOOKS.c.id, _SUBMISSIONS.c.student_id).join(_SUBMISSIONS)
            self._owners = dict(self._db.execute(rows).all())
        return {self._owners[notebook] for notebook in notebooks}

    def read(self, question: Question, students: Collection[str] | None) -> dict[str, Answer]:
        """By student: those of them, or of all, who have a result."""
        cell_ids = self._cell_ids(question)
        grades: dict[str, dict[str, Any]] = defaultdict(dict)
        for row in self._db.execute(self._query(_GRADES, cell_ids, students).add_columns(_GRADES)):
            grades[row.student_id][row.cell_id] = row
        query = self._query(_COMMENTS, [self._commented.get(question.id, "")], students)
        comments = {row.student_id: row for row in self._db.execute(query.add_columns(_COMMENTS))}
        logged = self.log.latest(question.id, students)
        answers = {}
        for student, by_cell in grades.items():
            if len(by_cell) < len(cell_ids) or (result := self._work.result(student)) is None:
                continue
            rows = [by_cell[id] for id in cell_ids]
            comment = comments.get(student)
            digest = answer_digest(result, question)
            answers[student] = Answer(
                student,
                result,
                digest,
                identity_of(result, question),
                _given(rows, comment, logged.get((student, digest))),
                tuple(row.auto_score for row in rows),
                sum(row.extra_credit or 0 for row in rows),
                tuple(row.id for row in rows),
                comment.id if comment else None,
            )
        return answers

    def write(
        self, step: Step, marks: Sequence[tuple[Answer, Given]], shelved: Sequence[Change] = ()
    ) -> None:
        """`shelved` are changes to the marks of earlier answers, which only need logging here."""
        grades, comments = [], []
        for answer, given in marks:
            for id, score, auto in zip(answer.grade_ids, given.scores, answer.tested):
                waits = auto is None if score is None else given.is_flagged
                grades.append({"old_id": id, "manual_score": score, "needs_manual_grade": waits})
            if answer.comment_id and given.comment != answer.given.comment:
                comment = given.comment or None
                comments.append({"old_id": answer.comment_id, "manual_comment": comment})
        for table, rows in ((_GRADES, grades), (_COMMENTS, comments)):
            if rows:
                # With new ids, a formgrader page from before this mark cannot overwrite it.
                renewed = [row | {"id": new_uuid()} for row in rows]
                self._db.execute(update(table).where(table.c.id == bindparam("old_id")), renewed)
        changes = [Change(each.student, each.digest, each.given, given) for each, given in marks]
        self.log.add(step, [*changes, *shelved])

    def _cell_ids(self, question: Question) -> list[str]:
        return [self._graded[cell][1] for cell in question.part.cells]

    def _query(self, table: Any, cell_ids: Sequence[str], students: Collection[str] | None) -> Any:
        query = (
            select(_SUBMISSIONS.c.student_id)
            .select_from(table)
            .join(_NOTEBOOKS, _NOTEBOOKS.c.id == table.c.notebook_id)
            .join(_SUBMISSIONS, _SUBMISSIONS.c.id == _NOTEBOOKS.c.assignment_id)
            .where(table.c.cell_id.in_(cell_ids))
        )
        if students is None:
            return query
        return query.where(  # the first two let the indexes be used
            _SUBMISSIONS.c.assignment_id == self._assignment_id,
            _NOTEBOOKS.c.notebook_id == self._notebook_id,
            _SUBMISSIONS.c.student_id.in_(students),
        )


def _given(grades: Sequence[Any], comment: Any, logged: Given | None) -> Given:
    """The log speaks for a mark only while the gradebook still has the scores that it logged."""
    scores = tuple(grade.manual_score for grade in grades)
    known = logged if logged and logged.scores == scores else Given(scores)
    is_flagged = any(each.needs_manual_grade and each.manual_score is not None for each in grades)
    said = (comment.manual_comment if comment else None) or ""
    return replace(known, scores=scores, comment=said, is_flagged=is_flagged)
