"""What a course folder holds: its assignments and submissions, wherever its config puts them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder_contents import TIMESTAMP_FILE, list_files, readable_name
from autograder.course.given_files import given_files
from autograder.course.handed_out_text import ever_handed_out, note_handed_out
from autograder.course.limits import Limits
from autograder.course.names import name_like, names_like
from autograder.course.nbgrader_settings import takes_over_autograde
from autograder.course.releasing import released_version
from autograder.course.settings import COURSE_FILE, COURSE_FORMAT, DEADLINES_FILE
from autograder.course.times import Calendar, zone_named
from lmcourse.exercises.contract_files import CONTRACTS_FILE, ContractFile, files_in
from lmcourse.support.lecture_labels import LECTURE_FILE
from lmcourse.support.locations import CHAPTERS
from lmcourse.support.notebook_file import cells_of, checked_exercises, read_notebook
from lmcourse.support.records import load_record, save_record
from lmcourse.support.text_files import read_text

LOCK_FILE = ".lmgrade.lock"


class Course:
    def __init__(self, config: Any) -> None:
        self.config = config
        self.directory = CourseDirectory(config=config)
        self.root = Path(self.directory.root).resolve()
        self.limits = Limits.from_config(config.get("Limits", {}))
        self.wanted_calendar = Calendar.from_config(config.get("Calendar", {}))
        self._assignments: dict[str, Assignment] = {}
        if self.directory.directory_structure != CourseDirectory().directory_structure:
            raise ValueError("lmgrade needs nbgrader's usual CourseDirectory.directory_structure.")

    @cached_property
    def calendar(self) -> Calendar:
        """In the zone in which the course's times were entered, until `lmgrade timezone` says."""
        zone = load_record(self.root / DEADLINES_FILE).get("zone")
        entered = replace(self.wanted_calendar, zone=zone_named(zone)) if zone else None
        if entered is None or entered.agrees_with(self.wanted_calendar):
            return self.wanted_calendar
        return entered

    @property
    def is_zone_in_doubt(self) -> bool:
        return self.calendar != self.wanted_calendar

    def folder(self, step: str) -> Path:
        """Where the source, submitted, autograded or other files are."""
        return self.root / str(getattr(self.directory, f"{step}_directory"))

    def source(self, name: str) -> Path:
        return self.folder("source") / name / f"{name}.ipynb"

    def has_notebook(self, name: str) -> bool:
        return self.source(name).is_file()

    def is_ours(self, name: str) -> bool:
        """Else it is an ordinary nbgrader assignment, which keeps nbgrader's steps."""
        if not self.has_notebook(name):
            return False
        if name in self._noted("adopted"):
            return True
        notebook = read_notebook(self.source(name))
        has_checks = any(c.is_test and checked_exercises(c.source) for c in cells_of(notebook))
        return "lmcourse" in notebook.get("metadata", {}) or has_checks

    def adopt(self, name: str) -> None:
        """A notebook that the instructor has named to `lmgrade` is ours from then on."""
        if not self.has_notebook(name):
            raise ValueError(f"There is no {self.source(name)}. Name the notebook as its folder.")
        if not self.is_ours(name):
            self._note("adopted", name)

    @property
    def exchanges(self) -> list[str]:
        """Those that it has used. They hold the class's work, and nbgrader's own is under /usr."""
        return self._noted("exchanges")

    def note_exchange(self, root: Path) -> None:
        if str(root) not in self.exchanges:
            self._note("exchanges", str(root))

    def _noted(self, key: str) -> list[str]:
        return list(load_record(self.root / COURSE_FILE, COURSE_FORMAT).get(key, []))

    def _note(self, key: str, item: str) -> None:
        with self.locked():
            record = load_record(self.root / COURSE_FILE, COURSE_FORMAT)
            record.setdefault(key, []).append(item)
            save_record(self.root / COURSE_FILE, record, COURSE_FORMAT)

    def title(self, name: str) -> str:
        """The heading of its first cell, or else its name."""
        cells = cells_of(read_notebook(self.source(name))) if self.source(name).is_file() else []
        heading = re.match(r"# (.*)", cells[0].source) if cells else None
        return heading[1] if heading else name

    def is_graded_by_us(self, name: str) -> bool:
        return self.is_ours(name) and takes_over_autograde(self.config)

    def assignment(self, name: str) -> Assignment:
        if name not in self._assignments:
            as_it_is = load_assignment(self.source(name), self.config)
            self._assignments[name] = replace(as_it_is, earlier=ever_handed_out(self.root, name))
        return self._assignments[name]

    def released(self, name: str) -> NotebookNode:
        """A new copy of what students get."""
        return released_version(self.assignment(name).notebook, self.config, self.source(name))

    def hand_out(self, name: str) -> NotebookNode:
        """The same, noted as having gone out, so that its text is never taken for an answer."""
        note_handed_out(self.root, name, self.assignment(name).released)
        return self.released(name)

    @cached_property
    def names(self) -> list[str]:
        return [folder.name for folder in _subfolders(self.folder("source"))]

    def name_like(self, typed: str) -> str:
        return name_like(self.names, typed)

    def project_name(self) -> str:
        """The last assignment that scores an entry."""
        for name in filter(self.is_ours, reversed(self.names)):
            if self.assignment(name).entry_test is not None:
                return name
        raise ValueError("This course has no project. `lmgrade init .` adds 16_project.")

    def names_like(self, typed: Sequence[str]) -> list[str]:
        return names_like(self.names, typed)

    def submissions(self, name: str) -> dict[str, Path]:
        """By student."""
        found = {student: self.submission(student, name) for student in self.handed_in}
        return {student: folder for student, folder in found.items() if folder}

    def submission(self, student: str, name: str) -> Path | None:
        """A folder's name may differ from the assignment's in letter case."""
        folders = self.handed_in.get(student, [])
        matching = [path for path in folders if path.name.casefold() == name.casefold()]
        return min(matching, key=lambda path: path.name != name, default=None)

    def time_of(self, submitted: Path, calendar: Calendar | None = None) -> datetime | None:
        """When a submission was handed in, if its `timestamp.txt` says so."""
        try:
            return (calendar or self.calendar).read(read_text(submitted / TIMESTAMP_FILE, 1000))
        except (OSError, ValueError, OverflowError):
            return None

    @cached_property
    def handed_in(self) -> dict[str, list[Path]]:
        students = _subfolders(self.folder("submitted"))
        return {readable_name(folder.name): _subfolders(folder) for folder in students}

    def strays(self) -> list[Path]:
        """What lies under `submitted`, but in no assignment's folder."""
        known, top = {name.casefold() for name in self.names}, self.folder("submitted")
        paths = [
            *_visible(top),
            *(path for folder in _subfolders(top) for path in _visible(folder)),
        ]
        return [
            p for p in paths if p.is_file() or (p.parent != top and p.name.casefold() not in known)
        ]

    def autograded(self, student: str, name: str) -> Path:
        return self.folder("autograded") / student / name

    def has_graded(self, name: str) -> bool:
        return any(self.autograded(student, name).exists() for student in self.submissions(name))

    def files_beside(self, name: str) -> dict[str, bytes]:
        """The instructor's own, in a source notebook's folder."""
        folder = self.source(name).parent
        ours = (folder / CONTRACTS_FILE, folder / LECTURE_FILE)
        paths = (path for path in list_files(folder) if path not in ours)
        beside = (path for path in paths if path.suffix != ".ipynb")
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in beside}

    def files_given(self, name: str) -> dict[str, bytes]:
        """Those of them that students get."""
        return given_files(self.files_beside(name), self.assignment(name).released)

    @cached_property
    def contracts(self) -> dict[str, ContractFile]:
        """By exercise, from any assignment's folder, so that cells can move between notebooks."""
        files = [*files_in(self.folder("source")), *files_in(CHAPTERS)]
        return {exercise: file for file in reversed(files) for exercise in file.ids}

    def contracts_of(self, name: str) -> dict[str, ContractFile]:
        assignment = self.assignment(name)
        wanted = {*assignment.checked, *assignment.answer_cells}
        for file in {self.contracts[id] for id in wanted & self.contracts.keys()}:
            wanted.update(file.retired)
        return {id: self.contracts[id] for id in sorted(wanted & self.contracts.keys())}

    @contextmanager
    def locked(self, on_wait: Any = None) -> Iterator[None]:
        """One run grades at a time. The system lifts the lock of a run that is killed."""
        lock = FileLock(self.root / LOCK_FILE)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            if on_wait:
                on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _visible(folder: Path) -> list[Path]:
    names = sorted(os.listdir(folder)) if os.access(folder, os.R_OK) else []
    return [folder / name for name in names if not name.startswith((".", "__MACOSX"))]


def _subfolders(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if path.is_dir()]
