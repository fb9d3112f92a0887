"""Write results into nbgrader's gradebook, many at a time. Marks given by hand stay."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from nbgrader.api import (
    Comment,
    Grade,
    Gradebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import insert, select, update
from sqlalchemy.exc import DatabaseError

from autograder.assignment import Assignment
from autograder.folders import Course
from autograder.grading import Job
from autograder.result import Mark, Result, load_result

_NO_RESPONSE = "No response."


@contextmanager
def open_gradebook(course: Course) -> Iterator[Any]:
    try:
        with Gradebook(
            course.directory.db_url, course.directory.course_id or "default_course"
        ) as book:
            yield book
    except DatabaseError as error:
        raise OSError(
            f"The gradebook cannot be used ({error.orig}). Close whatever else is writing to it, "
            "or restore it from a backup. Then run this again."
        ) from error


class Recorder:
    """The one writer of an assignment's grades."""

    def __init__(self, book: Any, assignment: Assignment) -> None:
        self._db = book.db
        notebook = _entered(book, assignment)
        self._assignment_id, self._notebook_id = notebook.assignment_id, notebook.id
        graded = [*notebook.grade_cells, *notebook.task_cells]
        self._graded = {cell.name: cell.id for cell in graded}
        self._commented = {c.name: c.id for c in [*notebook.solution_cells, *notebook.task_cells]}
        self._current = {assignment.cells[home].grade_id for home in assignment.graded}
        self._students = set(self._db.scalars(select(Student.id)))
        rows = select(SubmittedAssignment.student_id, SubmittedAssignment.id)
        ours = rows.where(SubmittedAssignment.assignment_id == self._assignment_id)
        self.submissions: dict[str, str] = dict(self._db.execute(ours).all())
        self._db.commit()

    def record(self, finished: Sequence[tuple[Job, Result]]) -> None:
        """In one transaction, and before each `result.json`, which says that a job is done."""
        for job, result in finished:
            # The gradebook would show a submission that has no grade as one with 0.
            if result.marks or job.student in self.submissions:
                notebook_id = self._notebook_of(job)
                self._write_grades(notebook_id, result, load_result(job.autograded))
                self._write_comments(notebook_id, result)
        self._db.commit()
        for job, result in finished:
            result.save(job.autograded)

    def _notebook_of(self, job: Job) -> str:
        if job.student not in self._students:
            self._students.add(job.student)
            self._insert(Student, id=job.student)
        if submission := self.submissions.get(job.student):
            if job.timestamp:
                self._update(SubmittedAssignment, submission, timestamp=job.timestamp)
        else:
            row = {"assignment_id": self._assignment_id, "timestamp": job.timestamp}
            submission = self._insert(SubmittedAssignment, student_id=job.student, **row)
            self.submissions[job.student] = submission
        keys = {"assignment_id": submission, "notebook_id": self._notebook_id}
        found: str | None = self._db.scalar(select(SubmittedNotebook.id).filter_by(**keys))
        return found or self._insert(SubmittedNotebook, **keys)

    def _write_grades(self, notebook_id: str, result: Result, previous: Result | None) -> None:
        marks = {mark.cell: mark for mark in result.marks}
        before = {mark.cell: _what_is_marked(mark) for mark in previous.marks} if previous else {}
        rows, new = self._rows(Grade, notebook_id, self._graded), []
        for name, cell_id in self._graded.items():
            mark, row = marks.get(name), rows.get(cell_id)
            points = mark.points if mark else None if name in self._current else 0
            needs_marker = points is None
            if row and row.manual_score is not None:
                has_changed = mark and name in before and before[name] != _what_is_marked(mark)
                needs_marker = bool(row.needs_manual_grade or has_changed)
            values = {"auto_score": points, "needs_manual_grade": needs_marker}
            if row is None:
                new.append({"notebook_id": notebook_id, "cell_id": cell_id, **values})
            elif (row.auto_score, row.needs_manual_grade) != (points, needs_marker):
                self._update(Grade, row.id, **values)
        if new:
            self._db.execute(insert(Grade.__table__), new)

    def _write_comments(self, notebook_id: str, result: Result) -> None:
        blank = {mark.cell for mark in result.marks if mark.state == "blank"}
        rows, new = self._rows(Comment, notebook_id, self._commented), []
        for name, cell_id in self._commented.items():
            comment = _NO_RESPONSE if blank & {name, f"{name}-visible"} else None
            if cell_id not in rows:
                new.append(
                    {"notebook_id": notebook_id, "cell_id": cell_id, "auto_comment": comment}
                )
            elif rows[cell_id].auto_comment != comment:
                self._update(Comment, rows[cell_id].id, auto_comment=comment)
        if new:
            self._db.execute(insert(Comment.__table__), new)

    def _rows(self, model: Any, notebook_id: str, cells: dict[str, str]) -> dict[str, Any]:
        # The only index starts with the cell. Without the cells, each query would read every row.
        wanted = model.cell_id.in_(cells.values()), model.notebook_id == notebook_id
        rows = self._db.execute(select(model.__table__).where(*wanted))
        return {row.cell_id: row for row in rows}

    def _insert(self, model: Any, **values: Any) -> str:
        values = {"id": new_uuid(), **values}
        self._db.execute(insert(model.__table__), values)
        return str(values["id"])

    def _update(self, model: Any, row_id: str, **values: Any) -> None:
        self._db.execute(update(model.__table__).filter_by(id=row_id).values(**values))


def _what_is_marked(mark: Mark) -> tuple[str, float]:
    return mark.answer_digest, mark.max_points


def _entered(book: Any, assignment: Assignment) -> Any:
    """The gradebook's notebook, with the cells and points that the source has now."""
    name = assignment.name
    book.update_or_create_assignment(name)
    notebook = book.update_or_create_notebook(name, name)
    points = {cell.name: cell for cell in [*notebook.grade_cells, *notebook.task_cells]}
    answers = {cell.name for cell in notebook.solution_cells}
    for cell in assignment.cells:
        if cell.is_answer and cell.grade_id not in answers:
            book.add_solution_cell(cell.grade_id, name, name)
        if cell.points is None:
            continue
        if cell.grade_id in points:
            points.pop(cell.grade_id).max_score = cell.points
        else:
            add = book.add_task_cell if cell.is_task else book.add_grade_cell
            add(cell.grade_id, name, name, max_score=cell.points, cell_type=cell.kind)
    for removed in points.values():  # deleting it would delete its marks as well
        removed.max_score = 0
    book.db.commit()
    return notebook
