"""What a grade should be, written from the manual. It shares no code with the grader."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

PER_DAY = 0.1


@dataclass(frozen=True)
class Work:
    written: str  # "" if blank
    is_prune_right: bool  # the other six exercises always are
    can_be_graded: bool
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Points:
    written: int = 3
    prune: int = 4

    @property
    def most(self):
        return 24 + self.prune + self.written


@dataclass
class Student:
    attempts: dict[datetime, Work] = field(default_factory=dict)
    counting: datetime | None = None
    graded: tuple[Work, Points] | None = None
    marks: dict[str, tuple[float, int]] = field(default_factory=dict)  # by answer: x out of y
    extension: datetime | None = None

    @property
    def work(self):
        return self.attempts.get(self.counting)

    def hand_in(self, time, work):
        if time not in self.attempts:
            self.attempts[time] = work
            usable = [at for at, each in self.attempts.items() if each.can_be_graded]
            if not usable or time == max(usable):
                self.counting = time

    def grade(self, points):
        if self.work:
            self.graded = self.work, points
            _, out_of = self.marks.get(self.work.written, (None, points.written))
            if self.work.can_be_graded and out_of != points.written:
                del self.marks[self.work.written]

    def mark(self, given):
        """The marker sees what was last graded, whatever has arrived since."""
        work, points = self.graded
        self.marks[work.written] = given, points.written

    def final(self, points, due):
        work = self.work
        if work is None or not work.can_be_graded or self.graded != (work, points):
            return None
        if work.written and work.written not in self.marks:
            return None
        earned = 24 + points.prune * work.is_prune_right + self.marks.get(work.written, (0,))[0]
        days = max(0, math.ceil((self.counting - (self.extension or due)) / timedelta(days=1)))
        return round(max(0, earned - days * PER_DAY * points.most), 2)


@dataclass
class Course:
    students: dict[str, Student]
    due: datetime
    points: Points = Points()

    def grade(self):
        for student in self.students.values():
            student.grade(self.points)

    def finals(self):
        return {id: each.final(self.points, self.due) for id, each in self.students.items()}
