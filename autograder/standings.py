"""Where each student stands in an assignment. Exports and pages all show these same figures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.assignment import Assignment, load_assignment
from autograder.deadlines import Lateness, load_deadline
from autograder.engine.launchers import DEFAULT_ENGINE
from autograder.folders import Course
from autograder.gradebook import open_gradebook
from autograder.intake.files import folder_digest
from autograder.lms.ledger import Filed, Ledger
from autograder.marks import CellGrade, read_comments, read_grades
from autograder.outline import Part, outline
from autograder.people import People, Person
from autograder.result import Result, Status, load_result
from autograder.roster import load_people
from lmcourse.student.notebook_file import cells_of, read_notebook

_MAX_NAMED = 10


@dataclass(frozen=True)
class Standing:
    person: Person
    status: Status
    detail: str
    time: datetime | None
    lateness: Lateness
    grades: Sequence[CellGrade] = ()  # none where there is no grade
    penalty: float = 0
    comments: dict[str, str] = field(default_factory=dict)
    grader_digest: str = ""

    @property
    def auto_score(self) -> float | None:
        return round(sum(grade.auto or 0 for grade in self.grades), 6) if self.grades else None

    @property
    def score(self) -> float | None:
        """With the marker's points, less the late penalty."""
        earned = sum(grade.score for grade in self.grades)
        return round(earned - self.penalty, 6) if self.grades else None

    @property
    def unmarked(self) -> int | None:
        """The answers that wait for the marker. One with no mark yet counts 0."""
        return sum(grade.is_waiting for grade in self.grades) if self.grades else None

    def score_of(self, part: Part) -> float | None:
        grades = [grade for grade in self.grades if grade.cell in part.cells]
        is_known = any(grade.has_score for grade in grades)
        return round(sum(grade.score for grade in grades), 6) if is_known else None


class Standings:
    """The whole class, in one assignment."""

    def __init__(self, course: Course, book: Any, people: People, name: str) -> None:
        self.course, self.people, self.name = course, people, name
        self.ledger, self.points = Ledger.load(course.root, name), _points(course, book, name)
        self.max_score = round(sum(self.points.values()), 6)
        self.deadline = load_deadline(course, book, name)
        grades, comments = read_grades(book, name), read_comments(book, name)
        self.students = [
            self._standing(people.by_id[student], grades[student], comments[student])
            for student in sorted(people.by_id)
        ]

    @cached_property
    def assignment(self) -> Assignment:
        return load_assignment(self.course.source(self.name), self.course.config)

    @cached_property
    def parts(self) -> list[Part]:
        if not self.course.is_ours(self.name):
            return [Part(cell, cell, (cell,), False) for cell in self.points]
        return [part for part in outline(self.assignment) if self.points.keys() & part.cells]

    def worth(self, part: Part) -> float:
        return sum(self.points.get(cell, 0) for cell in part.cells)

    def result(self, standing: Standing) -> Result | None:
        """None unless it is of the submission as it is now."""
        if standing.status in (Status.NOT_GRADED, Status.MISSING):
            return None
        return load_result(self.course.autograded(standing.person.id, self.name))

    def cautions(self) -> list[str]:
        """What to know before these scores go out."""
        digests = {standing.grader_digest for standing in self.students} - {""}
        is_stale = digests and digests != {self.course.brief(self.name, DEFAULT_ENGINE).digest}
        named: dict[str, list[str]] = defaultdict(list)
        for standing in self.students:
            reasons = [
                "Written answers wait for your mark, and count 0 until then."
                * bool(standing.unmarked),
                "Handed in, but with no grade."
                * (standing.score is None and standing.status != Status.MISSING),
                standing.lateness.doubt * bool(self.deadline.percent_per_day),
                "Late, but no penalty is set: see `lmgrade due`."
                * bool(standing.lateness.days and not self.deadline.percent_per_day),
            ]
            for reason in filter(None, reasons):
                named[reason].append(standing.person.id)
        lines = [f"{reason} {some_of(students)}" for reason, students in named.items()]
        if is_stale:
            lines.append("The tests or the grader have changed since. Run `lmgrade regrade`.")
        return [f"{self.name}: {line}" for line in lines]

    def _standing(self, who: Person, grades: list[CellGrade], comments: dict[str, str]) -> Standing:
        folder = self.course.submission(who.id, self.name)
        grades = [grade for grade in grades if grade.cell in self.points]
        result = load_result(self.course.autograded(who.id, self.name))
        status, detail = self._status(result, folder, grades)
        time = self.course.time_of(folder) if folder else None
        is_flagged = bool(folder) and self.ledger.filed.get(who.id, Filed()).late
        late = self.deadline.lateness(who.id, time, is_flagged)
        standing = Standing(who, status, detail, time, late, comments=comments)
        # Where the grader could give no grade, a marker can, by scoring each cell that lacks one.
        by_hand = status != Status.NOT_GRADED and all(grade.has_score for grade in grades)
        if status != Status.GRADED and not by_hand:
            return standing
        penalty = self.deadline.penalty(late.days, sum(g.score for g in grades), self.max_score)
        digest = result.grader_digest if result and folder else ""
        return replace(standing, grades=grades, penalty=penalty, grader_digest=digest)

    def _status(
        self, result: Result | None, folder: Path | None, grades: list[CellGrade]
    ) -> tuple[Status, str]:
        limits = self.course.limits
        if result and folder and result.submission_digest != folder_digest(folder, limits):
            return Status.NOT_GRADED, "The submission has changed. Run `lmgrade grade`."
        if result and (grades or not result.marks):
            return result.status, result.cause or " ".join(result.repairs)
        if any(grade.has_score for grade in grades):
            return Status.GRADED, ""  # by nbgrader's own steps
        return (Status.NOT_GRADED, "Run `lmgrade grade`.") if folder else (Status.MISSING, "")


def load_standings(course: Course, names: Sequence[str]) -> list[Standings]:
    """With no names, the assignments that anybody has handed in."""
    people = load_people(course)
    with open_gradebook(course) as book:
        names = names or [n for n in course.names if course.submissions(n) or read_grades(book, n)]
        return [Standings(course, book, people, name) for name in names]


def some_of(students: Sequence[str]) -> str:
    more = f" and {len(students) - _MAX_NAMED} more" * (len(students) > _MAX_NAMED)
    return f"({len(students)}: {', '.join(students[:_MAX_NAMED])}{more})"


def _points(course: Course, book: Any, name: str) -> dict[str, float]:
    """The most that each cell is worth, as the gradebook has it from the last grading."""
    entered = [entry for entry in book.assignments if entry.name == name]
    notebooks = [notebook for entry in entered for notebook in entry.notebooks]
    points: dict[str, float] = defaultdict(float)
    for cell in (
        c for notebook in notebooks for c in [*notebook.grade_cells, *notebook.task_cells]
    ):
        points[cell.name] += cell.max_score
    if course.is_ours(name):
        current = {c.grade_id: c.points for c in cells_of(read_notebook(course.source(name)))}
        known = points or {cell: float(worth) for cell, worth in current.items() if worth}
        return {cell: worth for cell, worth in known.items() if worth or cell in current}
    return dict(points)
