"""Due dates, extensions and the late policy. A penalty is never stored, so none goes stale."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook
from autograder.course.settings import DEADLINES_FILE
from autograder.course.times import Calendar
from autograder.students.attempts import Attempt
from autograder.students.zones import note_zone
from lmcourse.support.records import load_record, save_record


@dataclass
class Deadline:
    due: datetime | None  # kept in the gradebook, where the formgrader shows it
    percent_per_day: float  # of the most that the assignment is worth
    grace_minutes: int
    extensions: dict[str, datetime]

    def due_for(self, student: str) -> datetime | None:
        return self.extensions.get(student, self.due)

    def days_late(self, student: str, time: datetime | None) -> int:
        """How many have begun since the student's deadline."""
        if not (time and (due := self.due_for(student))):
            return 0
        # A deadline of 23:59 includes that whole minute.
        over = time.replace(second=0, microsecond=0) - due
        is_late = over > timedelta(minutes=self.grace_minutes)
        return math.ceil(over / timedelta(days=1)) if is_late else 0

    def lateness(self, student: str, attempt: Attempt) -> int | None:
        """In days. None if that depends on a time which nobody has given."""
        if (latest := attempt.unknown_until) is None:
            return self.days_late(student, attempt.time)
        is_late_in_lms = attempt.receipt.late and self.due_for(student) is None
        return None if is_late_in_lms or self.days_late(student, latest) else 0

    def as_read_in(self, other: Calendar, entered: Calendar) -> "Deadline":
        """With the same times on the clock, but in another zone."""
        due = self.due and other.instant(entered.clock(self.due))
        extensions = {s: other.instant(entered.clock(t)) for s, t in self.extensions.items()}
        return replace(self, due=due, extensions=extensions)

    def penalty(self, days: int, score: float, max_score: float) -> float:
        return max(0.0, round(min(score, max_score * days * self.percent_per_day / 100), 2))


def load_deadline(course: Course, book: Any, name: str) -> Deadline:
    saved = load_record(course.root / DEADLINES_FILE).get("assignments", {}).get(name, {})
    entry = next((entry for entry in book.assignments if entry.name == name), None)
    due = entry.duedate if entry else None
    # Those that were granted with nbgrader's own API.
    extensions = {
        s.student_id: s.duedate for s in (entry.submissions if entry and due else []) if s.extension
    }
    extensions |= {s: datetime.fromisoformat(t) for s, t in saved.get("extensions", {}).items()}
    return Deadline(due, saved.get("percent_per_day", 0), saved.get("grace_minutes", 0), extensions)


def change_deadline(
    course: Course,
    name: str,
    when: datetime | None = None,
    student: str | None = None,
    **policy: float | None,
) -> Deadline:
    """Set the class's due date or one student's, and whatever of the policy is not None."""
    path = course.root / DEADLINES_FILE
    is_change = when or any(value is not None for value in policy.values())
    if when and course.is_zone_in_doubt:
        raise ValueError("Say first which zone is meant, with `lmgrade timezone`.")
    with course.locked(), open_gradebook(course) as book:
        if when:
            note_zone(course)
        saved = load_record(path)
        entry = saved.setdefault("assignments", {}).setdefault(name, {})
        entry |= {setting: value for setting, value in policy.items() if value is not None}
        if when and student:
            entry.setdefault("extensions", {})[student] = when.isoformat()
        elif when:
            book.update_or_create_assignment(name, duedate=when)
        if is_change:
            save_record(path, saved)
        return load_deadline(course, book, name)
