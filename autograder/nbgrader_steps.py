"""The same grading behind `nbgrader autograde` and the formgrader's Autograde button."""

import atexit
from typing import Any

import nbformat
from nbgrader.converters import Autograde
from nbgrader.preprocessors import ClearHiddenTests, NbGraderPreprocessor

from autograder.course import RUBRIC_TAG
from autograder.engine.launchers import DEFAULT_ENGINE
from autograder.folders import Course
from autograder.gradebook import Recorder, open_gradebook
from autograder.grading import grade_submission
from autograder.judge import Judge

_judges: dict[str, Judge] = {}


class GradeSubmission(NbGraderPreprocessor):  # type: ignore[misc]
    """In place of nbgrader's first pass. It reads the submitted folder itself."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, where = Course(self.config), resources["nbgrader"]
        if not _is_ours(course, where):
            return _stock(self, "sanitize_preprocessors", nb, resources)
        student, name = where["student"], where["assignment"]
        judge = _judge(course, name)
        with course.locked(), open_gradebook(course) as book:
            job = course.job(student, name, course.folder("submitted") / student / name)
            result, notebook = grade_submission(job, judge)
            Recorder(book, judge.assignment).record([(job, result)])
        for line in filter(None, [result.cause, *result.repairs]):
            self.log.warning("%s: %s", student, line)
        return nbformat.from_dict(notebook), resources


class GradeOtherNotebooks(NbGraderPreprocessor):  # type: ignore[misc]
    """In place of the second pass, which only an instructor's own assignments still need."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        if _is_ours(Course(self.config), resources["nbgrader"]):
            return nb, resources
        return _stock(self, "autograde_preprocessors", nb, resources)


class KeepSecrets(NbGraderPreprocessor):  # type: ignore[misc]
    """For `nbgrader generate_feedback` and the formgrader's button."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        if "lmcourse" in nb.metadata:
            nb.cells = [
                cell for cell in nb.cells if RUBRIC_TAG not in cell.metadata.get("tags", [])
            ]
            nb, resources = ClearHiddenTests(parent=self.parent).preprocess(nb, resources)
        return nb, resources


def _is_ours(course: Course, where: dict[str, str]) -> bool:
    return where["notebook"] == where["assignment"] and course.is_ours(where["assignment"])


def _stock(step: Any, which: str, nb: Any, resources: Any) -> tuple[Any, Any]:
    for kind in Autograde.class_traits()[which].default():
        nb, resources = kind(parent=step.parent)(nb, resources)
    return nb, resources


def _judge(course: Course, name: str) -> Judge:
    """Kept from one submission to the next, until the course changes."""
    brief, key = course.brief(name, DEFAULT_ENGINE), str(course.source(name))
    if key in _judges and _judges[key].brief.digest != brief.digest:
        _judges.pop(key).close()
    if key not in _judges:
        _judges[key] = Judge(brief)
        atexit.register(_judges[key].close)
    return _judges[key]
