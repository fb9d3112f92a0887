"""A student's attempts. The one that counts is in submitted/, and the others in superseded/.

Each folder holds its own receipt and time, so one rename moves all that is known of it.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import partial
from io import FileIO
from pathlib import Path
from typing import IO

from autograder.course.folder_contents import TIMESTAMP_FILE, readable_name, work_files
from autograder.course.folders import Course
from autograder.course.times import Calendar
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.records import load_record, save_record

RECEIPT_FILE = ".attempt.json"


@dataclass(frozen=True)
class Receipt:
    """How an attempt arrived."""

    received: str  # when it reached the course, and so the latest that it can have been handed in
    digest: str = ""  # of its files then, before any mending
    prefix: str = ""  # of the LMS's name for its notebook, which feedback needs on its way back
    file: str = ""  # the rest of that name
    serial: int = 0  # Canvas's attachment id, which grows with time
    late: bool = False  # all that Canvas says about its time
    needs_time: bool = False  # without which it cannot be taken as on time
    stamp: str = ""  # its time as the download gave it
    clock: str = ""  # its time as it was written, if that named no zone
    team: str = ""
    anonymous: bool = False
    problem: str = ""  # why it cannot be graded, if it was passed over for that


@dataclass(frozen=True)
class Attempt:
    folder: Path
    receipt: Receipt
    time: datetime | None
    counts: bool = False

    def precedes(self, other: "Attempt") -> bool:
        """Whether it is known to be the earlier."""
        if self.time and other.time:
            return self.time < other.time
        return 0 < self.receipt.serial < other.receipt.serial

    @property
    def unknown_until(self) -> datetime | None:
        """If it may be late but has no time, the latest that its time can be."""
        is_garbled = (self.folder / TIMESTAMP_FILE).exists()
        if self.time is None and (self.receipt.needs_time or is_garbled):
            return datetime.fromisoformat(self.receipt.received)
        return None

    @property
    def shared_as(self) -> tuple[str, ...]:
        """Equal for the copies of one attempt that a team's members have."""
        return self.receipt.team, self.receipt.digest, self.receipt.prefix

    def saved(self, **changes: object) -> "Attempt":
        receipt = replace(self.receipt, **changes)  # type: ignore[arg-type]
        save_record(self.folder / RECEIPT_FILE, asdict(receipt))
        return replace(self, receipt=receipt)

    def timed(self, written: datetime, calendar: Calendar) -> "Attempt":
        time = calendar.instant(written)
        attempt = self.saved(clock="" if written.tzinfo else written.isoformat())
        replace_file(self.folder / TIMESTAMP_FILE, f"{time} UTC".encode())
        return replace(attempt, time=time)


def attempts_of(course: Course, student: str, name: str) -> list[Attempt]:
    """Oldest first."""
    attempts = [_read(course, folder) for folder in shelved_folders(course, student, name)]
    if (folder := course.submission(student, name)) and folder.is_dir():
        current = _read(course, folder)
        if attempts and (digest := digest_of_folder(folder)) != current.receipt.digest:
            # The files of an earlier attempt were copied back by hand.
            current = next((a for a in attempts if a.receipt.digest == digest), current)
        attempts.append(replace(current, folder=folder, counts=True))
    return in_order(attempts)


def counting(attempts: Iterable[Attempt]) -> Attempt | None:
    return next((attempt for attempt in attempts if attempt.counts), None)


def in_order(attempts: Iterable[Attempt]) -> list[Attempt]:
    """In the order of their arrival, except where one is known to be earlier than another."""
    ordered: list[Attempt] = []
    for attempt in sorted(attempts, key=lambda each: each.receipt.received):
        later = (at for at, other in enumerate(ordered) if attempt.precedes(other))
        ordered.insert(next(later, len(ordered)), attempt)
    return ordered


def make_count(course: Course, student: str, name: str, attempt: Attempt) -> None:
    """If this is cut short, the student has no grade until it is run again."""
    if attempt.counts:
        return
    if current := counting(attempts_of(course, student, name)):
        shelve(course, student, name, current)
    home = current.folder.parent if current else course.folder("submitted") / student
    home.mkdir(parents=True, exist_ok=True)
    attempt.saved().folder.rename(home / name)


def shelve(course: Course, student: str, name: str, attempt: Attempt) -> None:
    if attempt.time and attempt.time != course.time_of(attempt.folder):
        replace_file(attempt.folder / TIMESTAMP_FILE, f"{attempt.time} UTC".encode())
    attempt.saved(digest=attempt.receipt.digest or digest_of_folder(attempt.folder))
    attempt.folder.rename(free_place(_shelf(course, student, name)))


def shelved_folders(course: Course, student: str, name: str) -> list[Path]:
    numbered = (path for path in _shelf(course, student, name).glob("*") if path.name.isdecimal())
    return sorted(filter(Path.is_dir, numbered), key=lambda path: int(path.name))


def _shelf(course: Course, student: str, name: str) -> Path:
    # superseded/source holds the sources that were replaced.
    owner = f"{student}+" if student.casefold() == "source" else student
    return course.root / "superseded" / owner / name


def free_place(shelf: Path) -> Path:
    """The next free number on a shelf, so that putting something there loses nothing."""
    shelf.mkdir(parents=True, exist_ok=True)
    number = 1
    while (shelf / str(number)).exists():
        number += 1
    return shelf / str(number)


def digest_of_files(files: Mapping[str, tuple[int, Callable[[], IO[bytes]]]]) -> str:
    """Given each file's size, and a way to open it."""
    digest = hashlib.sha256()
    for name, (size, open_file) in sorted(files.items()):
        digest.update(f"{name}\0{size}\0".encode())
        with open_file() as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def digest_of_folder(folder: Path) -> str:
    named = {readable_name(p.relative_to(folder).as_posix()): p for p in work_files(folder)}
    return digest_of_files(
        {name: (p.stat().st_size, partial(FileIO, p)) for name, p in named.items()}
    )


def _read(course: Course, folder: Path) -> Attempt:
    """A folder that was filed by hand has no receipt."""
    changed = datetime.fromtimestamp(folder.stat().st_mtime, UTC).replace(tzinfo=None)
    saved = load_record(folder / RECEIPT_FILE) or {"received": changed.isoformat()}
    return Attempt(folder, Receipt(**saved), course.time_of(folder))
