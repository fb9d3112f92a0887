"""Autograde, Generate and Generate Feedback, for the course's own notebooks.

nbgrader's versions delete their output before any setting is consulted, so `start` is replaced.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from nbgrader.apps import ZipCollectApp
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.utils import temp_attrs

from autograder.bridge.commands import assignments_of, course_of, lmgrade, release, students_of
from autograder.course.nbgrader_settings import is_our_course, takes_over_autograde

if TYPE_CHECKING:
    from autograder.course.folders import Course

Step = Callable[[Any, "Course", str], None]


@cache
def take_over_converters() -> None:
    _take_over(Autograde, _grade, takes_over_autograde)
    _take_over(GenerateFeedback, _feedback, is_our_course)
    _take_over(GenerateAssignment, release, is_our_course)
    _withdraw_zip_collect()


def _grade(converter: Any, course: "Course", name: str) -> None:
    force = ["--force"] if converter.force else []
    lmgrade(converter, "grade", name, *force, *students_of(converter, course, name))


def _feedback(converter: Any, course: "Course", name: str) -> None:
    lmgrade(converter, "feedback", name, *students_of(converter, course, name))


def _take_over(kind: Any, step: Step, applies: Callable[[Any], bool]) -> None:
    stock = kind.start

    def start(converter: Any) -> None:
        course = course_of(converter) if applies(converter.config) else None
        names = assignments_of(converter, course) if course else []
        if course is None or not any(map(course.is_ours, names)):
            stock(converter)
            return
        if len(names) > 1 and step is not release:
            names = list(filter(course.submissions, names))
        for name in names:
            if course.is_ours(name):
                step(converter, course, name)
            else:
                with temp_attrs(converter.coursedir, assignment_id=name):
                    stock(converter)

    kind.start = start


def _withdraw_zip_collect() -> None:
    """It would write over earlier attempts."""
    stock = ZipCollectApp.start

    def start(app: Any) -> None:
        if is_our_course(app.config):
            course = course_of(app)
            if any(map(course.is_ours, assignments_of(app, course))):
                app.fail("Use `lmgrade import NAME ZIP` for this notebook. It keeps every attempt.")
        stock(app)

    ZipCollectApp.start = start
