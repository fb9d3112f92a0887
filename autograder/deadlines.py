"""Due dates, extensions and the late policy. A penalty is never stored, so none goes stale."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from autograder.folders import Course
from autograder.gradebook import open_gradebook
from lmcourse.student.records import load_record, save_record

DEADLINES_FILE = "deadlines.json"


@dataclass(frozen=True)
class Lateness:
    days: int = 0  # that have begun since the student's deadline
    doubt: str = ""  # why a person should check that


@dataclass
class Deadline:
    due: datetime | None  # kept in the gradebook, where the formgrader shows it
    percent_per_day: float  # of the most that the assignment is worth
    grace_minutes: int
    extensions: dict[str, datetime]

    def lateness(self, student: str, time: datetime | None, flagged: bool) -> Lateness:
        due = self.extensions.get(student, self.due)
        if time and due:
            # A deadline of 23:59 includes that whole minute.
            over = time.replace(second=0, microsecond=0) - due
            is_late = over > timedelta(minutes=self.grace_minutes)
            return Lateness(math.ceil(over / timedelta(days=1)) if is_late else 0)
        if flagged and student in self.extensions:
            return Lateness(0, "Canvas says late, but not when: taken as within the extension.")
        if flagged:
            return Lateness(1, "Canvas says late, but not when: counted as one day.")
        return Lateness()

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
    with course.locked(), open_gradebook(course) as book:
        saved = load_record(path).get("assignments", {})
        entry = saved.setdefault(name, {})
        entry |= {setting: value for setting, value in policy.items() if value is not None}
        if when and student:
            entry.setdefault("extensions", {})[student] = when.isoformat()
        elif when:
            book.update_or_create_assignment(name, duedate=when)
        save_record(path, {"assignments": saved})
        return load_deadline(course, book, name)
