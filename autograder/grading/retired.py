"""An answer to a retired exercise earns the points of the exercise that took its place."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.course.assignment import Assignment
from autograder.grading.intake.answers import SubmittedWork
from lmcourse.answers.layout import Exercise, Layout
from lmcourse.exercises.contract import Contract
from lmcourse.exercises.registry import find_contract
from lmcourse.exercises.report import Report
from lmcourse.support.notebook_file import Cell

_VISIBLE = "from lmcourse.exercises import check\ncheck({id!r}, {id})"
_HIDDEN = """\
from autograder import hidden
hidden.compare({id!r}, {id}, random_cases=hidden.random_cases({id!r}, 15))"""


def forerunner(exercise: Exercise) -> Contract | None:
    try:
        [name] = exercise.names
        return find_contract(find_contract(name).replaces)
    except ValueError:
        return None


def older_test(assignment: Assignment, test: int, retired: Contract) -> Cell:
    """Its own hidden cases left with its cells, so generated ones take their place."""
    code = _HIDDEN if assignment.is_hidden(test) and retired.generate else _VISIBLE
    return replace(assignment.cells[test], source=code.format(id=retired.id))


def as_asked(exercise: Exercise, work: SubmittedWork) -> Exercise:
    """The exercise as the student's edition had it."""
    end = len(work.placed)
    if work.candidate.edition == work.assignment.edition:
        return exercise
    if any(work.code.definition(name, end) for name in exercise.names):
        return exercise
    retired = forerunner(exercise)
    if retired and work.code.definition(retired.id, end):
        return replace(exercise, names=(retired.id,))
    return exercise


def replacements(work: SubmittedWork, reports: Mapping[int, Report]) -> list[str]:
    """For the student: which of their answers counted for an exercise that they never saw."""
    assignment = work.assignment
    lines = {}
    for test, report in reports.items():
        new = assignment.cells[assignment.answer_of[test]].grade_id
        old = report.exercise
        is_retired = (
            new in work.not_asked and old != new and work.code.definition(old, len(work.placed))
        )
        if is_retired and (report.passed or was_required(old, work)):
            lines[new] = f"Your answer to `{old}` counted in place of `{new}`, for its points."
    return list(lines.values())


def was_required(name: str, work: SubmittedWork) -> bool:
    """Whether it is a retired exercise that the student's edition did not call optional."""
    if name in {*work.assignment.checked, *work.assignment.index_by_id}:
        return False
    return f"{name}-visible" not in Layout(tuple(work.candidate.cells)).optional
