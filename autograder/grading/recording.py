"""Write results into nbgrader's gradebook, many at a time. Marks given by hand stay."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from nbgrader.api import (
    Comment,
    Grade,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import insert, select, update

from autograder.books.mark_history import HandMark, History, follow, read_history, write_history
from autograder.books.result import RESULT_FILE, Result, load_result
from autograder.course.assignment import Assignment
from autograder.course.gradebook import add_our_tables, begin_writing
from autograder.grading.marker_copy import with_earlier_marks
from autograder.grading.submission import PENDING_COPY, Job, save_notebook

_NO_RESPONSE = "No response."

Values = dict[str, Any]  # of a row, by column


class Recorder:
    """The one writer of an assignment's grades."""

    def __init__(self, book: Any, assignment: Assignment) -> None:
        self._book, self._db, self._name = book, book.db, assignment.name
        self._histories: dict[str, History] = {}
        add_our_tables(book)
        notebook = _entered(book, assignment)
        self._assignment_id, self._notebook_id = notebook.assignment_id, notebook.id
        graded = [*notebook.grade_cells, *notebook.task_cells]
        self._graded = {cell.name: cell.id for cell in graded}
        self._commented = {c.name: c.id for c in [*notebook.solution_cells, *notebook.task_cells]}
        self._current = {
            assignment.cells[source_index].grade_id for source_index in assignment.graded
        }
        self._students = set(self._db.scalars(select(Student.id)))
        rows = select(SubmittedAssignment.student_id, SubmittedAssignment.id)
        ours = rows.where(SubmittedAssignment.assignment_id == self._assignment_id)
        self.submissions: dict[str, str] = dict(self._db.execute(ours).all())
        self._db.commit()

    def record(self, finished: Sequence[tuple[Job, Result]]) -> None:
        """In one transaction. Whatever of a result is on disk agrees with the gradebook."""
        begin_writing(self._book)  # people may be marking
        for job, result in finished:
            # The gradebook would show a submission that has no grade as one with 0.
            if result.marks or job.student in self.submissions:
                self._write(job, result)
        for job, _ in finished:
            (job.autograded / RESULT_FILE).unlink(missing_ok=True)
            (job.autograded / f"{self._name}.ipynb").unlink(missing_ok=True)
        self._db.commit()
        for job, result in finished:
            self._show_to_marker(job)
            result.save(job.autograded)

    def _write(self, job: Job, result: Result) -> None:
        is_new = job.student not in self.submissions
        notebook_id = self._notebook_of(job)
        before = read_history(self._book, self._name, job.student)
        grades = {} if is_new else self._rows(Grade, notebook_id, self._graded)
        comments = {} if is_new else self._rows(Comment, notebook_id, self._commented)
        given = {
            cell: _hand_mark(grades.get(cell), comments.get(cell)) for cell in grades | comments
        }
        previous = load_result(job.autograded)
        after, holding = follow(before, given, result, previous.answers if previous else {})
        self._histories[job.student] = after
        write_history(self._book, self._name, job.student, after)
        # With new ids, a page that still shows the old answer can no longer save a mark.
        renewed = {cell for cell in given if before and before.is_replaced_in(after, cell)}
        for model, cells, rows, values in (
            (Grade, self._graded, grades, self._grade_values(result, holding)),
            (Comment, self._commented, comments, self._comment_values(result, holding)),
        ):
            new = []
            for cell, wanted in values.items():
                if (row := rows.get(cell)) is None:
                    new.append({"notebook_id": notebook_id, "cell_id": cells[cell], **wanted})
                elif cell in renewed:
                    self._update(model, row.id, id=new_uuid(), **wanted)
                elif any(getattr(row, column) != value for column, value in wanted.items()):
                    self._update(model, row.id, **wanted)
            if new:
                self._db.execute(insert(model.__table__), new)

    def _grade_values(self, result: Result, holding: Mapping[str, HandMark]) -> dict[str, Values]:
        tested = {mark.cell: mark.points for mark in result.marks}
        values = {}
        for cell in self._graded:
            points = tested.get(cell) if cell in self._current else 0
            mark = holding.get(cell, HandMark())
            values[cell] = {
                "auto_score": points,
                "manual_score": mark.score,
                "extra_credit": mark.extra,
                "needs_manual_grade": mark.is_waiting(points),
            }
        return values

    def _comment_values(self, result: Result, holding: Mapping[str, HandMark]) -> dict[str, Values]:
        blank = {mark.cell for mark in result.marks if mark.state == "blank"}
        return {
            cell: {
                "auto_comment": _NO_RESPONSE if blank & {cell, f"{cell}-visible"} else None,
                "manual_comment": holding.get(cell, HandMark()).comment,
            }
            for cell in self._commented
        }

    def _show_to_marker(self, job: Job) -> None:
        pending = job.autograded / PENDING_COPY
        history = self._histories.get(job.student)
        if history and history.out_of_date:
            save_notebook(job, with_earlier_marks(json.loads(pending.read_bytes()), history))
        pending.replace(job.autograded / f"{self._name}.ipynb")

    def _notebook_of(self, job: Job) -> str:
        if job.student not in self._students:
            self._students.add(job.student)
            self._insert(Student, id=job.student)
        if (submission := self.submissions.get(job.student)) is None:
            row = {"assignment_id": self._assignment_id, "timestamp": job.timestamp}
            submission = self._insert(SubmittedAssignment, student_id=job.student, **row)
            self.submissions[job.student] = submission
        keys = {"assignment_id": submission, "notebook_id": self._notebook_id}
        found: str | None = self._db.scalar(select(SubmittedNotebook.id).filter_by(**keys))
        return found or self._insert(SubmittedNotebook, **keys)

    def _rows(self, model: Any, notebook_id: str, cells: dict[str, str]) -> dict[str, Any]:
        """By the cell's name."""
        # The only index starts with the cell. Without the cells, each query would read every row.
        wanted = model.cell_id.in_(cells.values()), model.notebook_id == notebook_id
        rows = self._db.execute(select(model.__table__).where(*wanted))
        names = {cell_id: name for name, cell_id in cells.items()}
        return {names[row.cell_id]: row for row in rows}

    def _insert(self, model: Any, **values: Any) -> str:
        values = {"id": new_uuid(), **values}
        self._db.execute(insert(model.__table__), values)
        return str(values["id"])

    def _update(self, model: Any, row_id: str, **values: Any) -> None:
        self._db.execute(update(model.__table__).filter_by(id=row_id).values(**values))


def _hand_mark(grade: Any, comment: Any) -> HandMark:
    said = comment.manual_comment if comment else None
    if grade is None:
        return HandMark(comment=said)
    is_flagged = grade.manual_score is not None and grade.needs_manual_grade
    return HandMark(grade.manual_score, grade.extra_credit, said, is_flagged)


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
