"""Open nbgrader's gradebook."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from nbgrader.api import Gradebook
from sqlalchemy.exc import DatabaseError

from autograder.course.folders import Course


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


def record_times(book: Any, name: str, times: Mapping[str, datetime | None]) -> None:
    """For the formgrader to show. No score depends on these."""
    for entry in (entry for entry in book.assignments if entry.name == name):
        for submission in entry.submissions:
            submission.timestamp = times.get(submission.student_id, submission.timestamp)
    book.db.commit()
