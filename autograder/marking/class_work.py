"""The class's graded work: whose answers are identical, their order, and a number for each name."""

import hmac
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from autograder.books.result import RESULT_FILE, Result, load_result
from autograder.course.folder_contents import work_files
from autograder.course.folders import Course
from autograder.course.settings import read_seed
from autograder.marking.likeness_order import likeness_order
from autograder.marking.questions import Question
from autograder.students.attempts import RECEIPT_FILE
from lmcourse.support.records import load_record


@dataclass(frozen=True)
class Lineup:
    """One question's answers."""

    identities: dict[str, str]  # by student, in the order of marking
    authors: dict[str, list[str]]  # by identity


def answer_digest(result: Result, question: Question) -> str:
    """Where no answer could be read, a mark is for the files as a whole."""
    return result.answer_digests.get(question.part.cells[0], result.submission_digest)


def identity_of(result: Result, question: Question) -> str:
    """The same for two students only if nothing that a marker may read tells them apart."""
    return (
        f"{answer_digest(result, question)}-{result.notes_digest or result.submission_digest[:16]}"
    )


class ClassWork:
    """It follows the results on disk, as `lmgrade grade` may run while people mark."""

    def __init__(self, course: Course, name: str) -> None:
        self._course, self._name = course, name
        self._graded = course.folder("autograded")
        self._secret = f"{read_seed(course.root)} {name}".encode()
        self._results: dict[str, tuple[object, Result | None]] = {}
        self._lineups: dict[str, Lineup] = {}
        self._students: dict[str, str] = {}  # by alias

    def folder(self, student: str) -> Path:
        return self._graded / student / self._name

    def documents(self, student: str) -> list[Path]:
        """What was handed in besides notebooks."""
        folder = self._submitted(student)
        return [path for path in work_files(folder) if path.suffix != ".ipynb"] if folder else []

    def team(self, student: str) -> str:
        folder = self._submitted(student)
        return str(load_record(folder / RECEIPT_FILE).get("team", "")) if folder else ""

    def result(self, student: str) -> Result | None:
        try:
            stat = (self.folder(student) / RESULT_FILE).stat()
            stamp = stat.st_ino, stat.st_mtime_ns, stat.st_size
        except FileNotFoundError:
            stamp = None
        if student not in self._results or self._results[student][0] != stamp:
            self._results[student] = stamp, load_result(self.folder(student))
            self._students[self.alias(student)] = student
            self._lineups.clear()
        return self._results[student][1]

    def alias(self, student: str) -> str:
        return hmac.new(self._secret, student.encode(errors="replace"), "sha256").hexdigest()[:12]

    def student(self, alias: str) -> str:
        if alias not in self._students:
            raise ValueError("There is no such answer in this assignment.")
        return self._students[alias]

    def lineup(self, question: Question, students: Collection[str] = ()) -> Lineup:
        """Of all that have a grade. These students are looked for, if they are not in it yet."""
        known = self._lineups.get(question.id)
        for student in students:
            if known is None or student not in known.identities:
                self.result(student)
        if question.id not in self._lineups:
            self._lineups[question.id] = self._lined_up(question)
        return self._lineups[question.id]

    def _submitted(self, student: str) -> Path | None:
        if folder := self._course.submission(student, self._name):
            return folder
        del self._course.handed_in  # the work was imported after the folders were listed
        return self._course.submission(student, self._name)

    def _lined_up(self, question: Question) -> Lineup:
        authors = defaultdict(list)
        texts = {}
        for _, student in sorted(self._students.items()):  # by alias, so no name can be guessed
            result = self._results[student][1]
            if result and result.marks:
                identity = identity_of(result, question)
                authors[identity].append(student)
                texts[identity] = result.answers.get(question.id, "")
        distinct = list(texts)
        ordered = [distinct[at] for at in likeness_order(list(texts.values()))]
        return Lineup({each: key for key in ordered for each in authors[key]}, dict(authors))
