"""Where each student stands in an assignment. Exports and pages all show these same figures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from autograder.books import holds
from autograder.books.holds import Hold
from autograder.books.marks import CellGrade, read_comments, read_grades, shared_in_team, total_of
from autograder.books.result import Result, Status, load_result
from autograder.course.assignment import Assignment
from autograder.course.folder_contents import folder_digest
from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook
from autograder.course.instructions import Instructions, instructions_for
from autograder.course.outline import Part, outline
from autograder.students.attempts import Attempt, attempts_of, counting
from autograder.students.deadlines import load_deadline
from autograder.students.ledger import Ledger, possible_owners
from autograder.students.people import People, Person
from autograder.students.roster import load_people
from autograder.students.zones import time_in


@dataclass(frozen=True)
class Standing:
    person: Person
    status: Status
    detail: str
    attempts: Sequence[Attempt] = ()
    grades: Sequence[CellGrade] = ()  # none where there is no grade
    comments: dict[str, str] = field(default_factory=dict)
    earned: float | None = None  # with the marker's points, before any late penalty
    days_late: int | None = 0  # None if that is not known
    penalty: float | None = 0
    unmarked: int | None = None  # how many answers wait for the marker
    holds: Sequence[Hold] = ()
    submission_digest: str = ""
    grader_digest: str = ""
    tests_digest: str = ""

    @property
    def attempt(self) -> Attempt | None:
        return counting(self.attempts)

    @property
    def time(self) -> datetime | None:
        return self.attempt.time if self.attempt else None

    @property
    def team(self) -> str:
        return self.attempt.receipt.team if self.attempt else ""

    @property
    def auto_score(self) -> float | None:
        return round(sum(grade.auto or 0 for grade in self.grades), 6) if self.grades else None

    @property
    def score(self) -> float | None:
        """So far: an answer with no mark counts 0."""
        if self.earned is None or self.penalty is None:
            return None
        return round(self.earned - self.penalty, 6)

    @property
    def final(self) -> float | None:
        return None if self.holds else self.score

    @property
    def handed_in_nothing(self) -> bool:
        return self.status == Status.MISSING and not self.holds

    @property
    def which_attempt(self) -> str:
        """Said only where the one that counts is not the latest."""
        if self.attempt is None or self.attempt is (latest := self.attempts[-1]):
            return ""
        counts = f"Attempt {self.attempts.index(self.attempt) + 1} of {len(self.attempts)} counts"
        if latest.receipt.problem:
            return f"{counts}, as the latest cannot be graded: {latest.receipt.problem}"
        return f"{counts}, as the instructor chose."

    def score_of(self, part: Part) -> float | None:
        grades = [grade for grade in self.grades if grade.cell in part.cells]
        is_known = any(grade.has_score for grade in grades)
        return round(sum(grade.score for grade in grades), 6) if is_known else None

    def waits_in(self, part: Part) -> bool:
        return any(grade.is_waiting for grade in self.grades if grade.cell in part.cells)


class Standings:
    """The whole class, in one assignment."""

    def __init__(self, course: Course, book: Any, people: People, name: str) -> None:
        self.course, self.people, self.name = course, people, name
        self.is_ours = course.is_ours(name)
        self._needs_result = course.is_graded_by_us(name)
        self.ledger = Ledger.load(course.root, name)
        self.points = self._points(book)
        optional = self.assignment.optional if self.is_ours else set()
        self.max_score = round(sum(p for cell, p in self.points.items() if cell not in optional), 6)
        self.deadline = load_deadline(course, book, name)
        grades = read_grades(book, name)
        comments = read_comments(book, name)
        found = [
            self._found(people.by_id[student], grades[student], comments[student])
            for student in sorted(people.by_id)
        ]
        self._anonymous = any(s.attempt and s.attempt.receipt.anonymous for s in found)
        self.students = [self._scored(standing) for standing in _with_team_marks(found)]

    @property
    def assignment(self) -> Assignment:
        return self.course.assignment(self.name)

    @cached_property
    def instructions(self) -> Instructions:
        return instructions_for(self.course, self.name)

    @cached_property
    def title(self) -> str:
        return self.course.title(self.name)

    @cached_property
    def parts(self) -> list[Part]:
        if not self.is_ours:
            return [Part(cell, cell, (cell,), False) for cell in self.points]
        return [part for part in outline(self.assignment) if self.points.keys() & part.cells]

    def worth(self, part: Part) -> float:
        return sum(self.points.get(cell, 0) for cell in part.cells)

    def result(self, standing: Standing) -> Result | None:
        """None unless it is of the submission as it is now."""
        student = standing.person.id
        if standing.status in (Status.NOT_GRADED, Status.MISSING):
            return None
        found = load_result(self.course.autograded(student, self.name))
        return found or Result(student, self.name, standing.status)  # nbgrader's steps leave none

    def _found(self, who: Person, grades: list[CellGrade], comments: dict[str, str]) -> Standing:
        attempts = attempts_of(self.course, who.id, self.name)
        grades = [grade for grade in grades if grade.cell in self.points]
        result = load_result(self.course.autograded(who.id, self.name))
        status, detail = self._status(who.id, result, attempts, grades)
        if status in (Status.NOT_GRADED, Status.MISSING):
            return Standing(who, status, detail, attempts)
        standing = Standing(who, status, detail, attempts, grades, comments)
        if result is None:
            return standing
        return replace(
            standing,
            submission_digest=result.submission_digest,
            grader_digest=result.grader_digest,
            tests_digest=result.tests_digest,
        )

    def _status(
        self, student: str, result: Result | None, attempts: list[Attempt], grades: list[CellGrade]
    ) -> tuple[Status, str]:
        current = counting(attempts)
        if current is None and attempts:
            return Status.NOT_GRADED, "No attempt is in place. Choose one with `lmgrade attempts`."
        if current is None and result:
            graded = self.course.autograded(student, self.name)
            cure = f"Put it back, or delete {graded} if the work was not theirs."
            return Status.NOT_GRADED, f"What was graded has gone from submitted/. {cure}"
        if current and result:
            if result.submission_digest != folder_digest(current.folder, self.course.limits):
                return Status.NOT_GRADED, "The submission has changed. Run `lmgrade grade`."
            if grades or not result.marks:
                return result.status, result.cause or " ".join(result.repairs)
        if not self._needs_result and any(grade.has_score for grade in grades):
            return Status.GRADED, ""  # by nbgrader's own steps
        if current is None:
            return Status.MISSING, ""
        return Status.NOT_GRADED, f"Run `lmgrade grade {self.name}`."

    def _scored(self, standing: Standing) -> Standing:
        held = []
        if unplaced := self._unplaced_for(standing):
            held.append(holds.UNPLACED)
            standing = replace(standing, detail=f"{standing.detail} {unplaced}".strip())
        days, doubt = self._lateness(standing)
        # Where the grader could give no grade, a marker can, by scoring each cell that lacks one.
        is_by_hand = all(grade.has_score for grade in standing.grades)
        if not standing.grades or (standing.status != Status.GRADED and not is_by_hand):
            return replace(standing, grades=(), days_late=days, holds=held)
        earned = total_of(standing.grades, self.max_score)
        penalty = None if doubt else self.deadline.penalty(days or 0, earned, self.max_score)
        if unmarked := sum(map(standing.waits_in, self.parts)):
            held.append(holds.UNMARKED)
        if doubt:
            held.append(doubt)
        if standing.grader_digest and standing.tests_digest != self.instructions.tests_digest:
            held.append(holds.OLD_TESTS)
        return replace(
            standing, earned=earned, days_late=days, penalty=penalty, unmarked=unmarked, holds=held
        )

    def _lateness(self, standing: Standing) -> tuple[int | None, Hold | None]:
        """The days, and what keeps the penalty from being known."""
        course, student, attempt = self.course, standing.person.id, standing.attempt
        if attempt is None:
            return 0, None
        days = self.deadline.lateness(student, attempt)
        doubt = holds.NO_TIME if days is None else None
        if course.is_zone_in_doubt and attempt.time:
            other = self.deadline.as_read_in(course.wanted_calendar, course.calendar)
            if other.days_late(student, time_in(course.wanted_calendar, course, attempt)) != days:
                days, doubt = None, holds.ZONE
        return days, doubt if self.deadline.percent_per_day else None

    def _unplaced_for(self, standing: Standing) -> str:
        """A file that is not filed, and may be this student's."""
        student = standing.person.id
        is_missing = standing.status == Status.MISSING
        for file, each in self.ledger.unplaced.items():
            if student in each.owners or (is_missing and student in each.maybe):
                return f"{file}: {each.reason}"
        if is_missing and student in self._strays:
            return f"{self._strays[student]} is in no folder STUDENT/NAME. Move it."
        if is_missing and self._anonymous:
            return "Some work is anonymous. Import it again once Canvas shows the names."
        return ""

    @cached_property
    def _strays(self) -> dict[str, str]:
        """By the student whose it may be."""
        top = self.course.folder("submitted")
        found = {}
        for path in self.course.strays():
            is_loose = path.parent == top
            for student in (
                possible_owners(self.people, path.name) if is_loose else [path.parent.name]
            ):
                found[student] = str(path)
        return found

    def _points(self, book: Any) -> dict[str, float]:
        """The most that each cell is worth, as the gradebook has it from the last grading."""
        entered = [entry for entry in book.assignments if entry.name == self.name]
        points: dict[str, float] = defaultdict(float)
        for notebook in (notebook for entry in entered for notebook in entry.notebooks):
            for cell in [*notebook.grade_cells, *notebook.task_cells]:
                points[cell.name] += cell.max_score
        if not self.is_ours:
            return dict(points)
        current = {cell.grade_id: cell.points for cell in self.assignment.cells}
        known = points or {cell: float(worth) for cell, worth in current.items() if worth}
        return {cell: worth for cell, worth in known.items() if worth or cell in current}


def load_standings(course: Course, names: Sequence[str]) -> list[Standings]:
    """With no names, the assignments that anybody has handed in."""
    people = load_people(course)
    with open_gradebook(course) as book:
        names = names or [n for n in course.names if course.submissions(n) or read_grades(book, n)]
        return [Standings(course, book, people, name) for name in names]


def _with_team_marks(standings: Sequence[Standing]) -> list[Standing]:
    """A team's work is marked once, on any member's copy."""
    copies = defaultdict(list)
    for standing in standings:
        copies[standing.team, standing.submission_digest].append(standing)
    shared = []
    for standing in standings:
        if standing.team and standing.submission_digest:
            team = copies[standing.team, standing.submission_digest]
            grades = shared_in_team(standing.grades, [member.grades for member in team])
            said = {cell: text for member in team for cell, text in member.comments.items()}
            standing = replace(standing, grades=grades, comments=said | standing.comments)
        shared.append(standing)
    return shared
