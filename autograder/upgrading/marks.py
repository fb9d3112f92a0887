"""Format 1 kept a mark whatever became of its answer. Here each is tied to one, or set aside."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from nbgrader.api import MissingEntry

from autograder.books.mark_history import (
    EarlierMark,
    HandMark,
    History,
    read_histories,
    write_history,
)
from autograder.books.marks import read_grades
from autograder.books.result import Mark, Result, Status
from autograder.course.folder_contents import folder_digest
from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook
from autograder.course.instructions import Instructions, instructions_for
from autograder.grading.intake.fingerprints import digest_of, without_layout
from autograder.grading.marker_copy import with_earlier_marks
from autograder.upgrading.imports import with_todays_imports
from autograder.upgrading.old_scores import is_current, old_json
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.notebook_file import cells_of, read_notebook

_SET_ASIDE = "A mark may have been given for an earlier answer, or out of other points."


def tie_marks_to_answers(
    course: Course, name: str, doubtful: Collection[str], note: Callable[[str, str], None]
) -> None:
    instructions = instructions_for(course, name)
    with open_gradebook(course) as book:
        histories = read_histories(book, name)
        grades = read_grades(book, name)
        saved = {s: old_json(course, name, s) for s in {*course.submissions(name), *grades}}
        results = {s: _as_result(course, instructions, s, old) for s, old in saved.items() if old}
        for student in (results.keys() & grades.keys()) - histories.keys():
            result = results[student]
            points = {mark.cell: mark.max_points for mark in result.marks}
            history = History(result.submission_digest, result.answer_digests, points)
            marked = [grade for grade in grades[student] if grade.by_hand is not None]
            # A grade that was given wholly by hand is for the file that could not be graded.
            is_by_hand = not result.marks and len(marked) == len(grades[student])
            is_doubtful = student in doubtful and not is_by_hand
            if stale := [grade.cell for grade in marked if grade.is_waiting or is_doubtful]:
                note(student, _SET_ASIDE)
                earlier = [_set_aside(book, instructions, student, cell) for cell in stale]
                history = replace(history, earlier=earlier)
            write_history(book, name, student, history)
            histories[student] = history
        book.db.commit()
    for student, result in results.items():
        copy = course.autograded(student, name) / f"{name}.ipynb"
        if student in histories and histories[student].earlier and copy.exists():
            noted = with_earlier_marks(read_notebook(copy), histories[student])
            replace_file(copy, json.dumps(noted).encode())
        result.save(copy.parent)


def _set_aside(book: Any, instructions: Instructions, student: str, cell: str) -> EarlierMark:
    name = instructions.assignment.name
    grade = book.find_grade(cell, name, name, student)
    said = None
    with suppress(MissingEntry):  # a test has no comment of its own
        comment = book.find_comment(cell, name, name, student)
        said, comment.manual_comment = comment.manual_comment, None
    given = HandMark(grade.manual_score, grade.extra_credit, said)
    grade.manual_score = grade.extra_credit = None
    grade.needs_manual_grade = grade.auto_score is None
    return EarlierMark(cell, "unknown", grade.max_score, "", given)


def _as_result(
    course: Course, instructions: Instructions, student: str, old: dict[str, Any]
) -> Result:
    assignment, name = instructions.assignment, instructions.assignment.name
    marks = [Mark(**{k: v for k, v in m.items() if k != "answer_digest"}) for m in old["marks"]]
    result = replace(Result(**old), status=Status(old["status"]), marks=marks)
    if (folder := course.submission(student, name)) and is_current(course, name, student, old):
        result = replace(result, submission_digest=folder_digest(folder, course.limits))
    digests = {}
    for source_index, answer in assignment.marked_for.items() if marks else []:
        cell = assignment.cells[answer]
        text = without_layout(result.answers.get(cell.grade_id, ""), cell.kind)
        digests[assignment.cells[source_index].grade_id] = digest_of([text])
    max_score = sum(mark.max_points for mark in marks if mark.cell not in assignment.optional)
    tests_digest = (
        instructions.tests_digest if _has_todays_tests(course, instructions, student) else ""
    )
    return replace(result, answer_digests=digests, max_score=max_score, tests_digest=tests_digest)


def _has_todays_tests(course: Course, instructions: Instructions, student: str) -> bool:
    """The marker's copy shows those with which it was graded."""
    name = instructions.assignment.name
    try:
        copy = cells_of(read_notebook(course.autograded(student, name) / f"{name}.ipynb"))
    except (OSError, ValueError):
        return False
    then, today = (
        [
            (c.grade_id, c.points, c.is_test and with_todays_imports(c.source))
            for c in cells
            if c.points is not None
        ]
        for cells in (copy, instructions.assignment.cells)
    )
    return then == today
