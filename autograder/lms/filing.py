"""File every attempt that is new. The latest that can be graded counts."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograder.course.folder_contents import work_files
from autograder.course.folders import Course
from autograder.grading.intake.choosing import take_in
from autograder.grading.intake.files import IntakeError
from autograder.lms.deliveries import Delivery, may_be_notebook
from autograder.students.attempts import (
    Attempt,
    attempts_of,
    counting,
    digest_of_folder,
    in_order,
    make_count,
    shelve,
)

_SCRATCH = ".importing"


@dataclass(frozen=True)
class Filing:
    outcome: str
    remarks: list[str]
    has_new: bool


def file_deliveries(
    course: Course, student: str, name: str, deliveries: Sequence[Delivery]
) -> Filing:
    """Nothing is moved before all is unpacked, and a second run finishes one that was killed."""
    known = attempts_of(course, student, name)
    with _scratch(course) as scratch:
        new: list[Attempt] = []
        repeated = []
        for delivery in deliveries:
            if twin := _filed_before(course, delivery, known):
                known[known.index(twin)] = twin = _refreshed(course, twin, delivery)
                repeated.append(twin)
            else:
                new.append(_unpacked(course, delivery, scratch / str(len(new))))
        current = counting(known)
        # An earlier attempt that the instructor has chosen gives way only to a new latest one.
        latest = [each for each in new if not _is_overtaken(course, name, each, known)]
        rivals = in_order([*([current] if current else known), *latest])
        best, passed_over = best_of(course, name, rivals)
        make_count(course, student, name, best)
        unused = {attempt.folder: attempt for attempt in [*new, *passed_over]}
        for folder in (attempt.folder for attempt in new if attempt.folder != best.folder):
            shelve(course, student, name, unused[folder])
    if not best.counts:
        outcome = "replaced" if current else "new"
    elif new or not any(attempt.counts for attempt in repeated):
        outcome = "kept, but not counted"
    else:
        outcome = "unchanged"
    remarks = [f"A later one cannot be graded. {each.receipt.problem}" for each in passed_over]
    if new and len(known) + len(new) > 1:
        number = [a.folder for a in in_order([*known, *new])].index(best.folder) + 1
        remarks.insert(0, f"Attempt {number} of {len(known) + len(new)} counts.")
    return Filing(outcome, remarks, bool(new))


def best_of(course: Course, name: str, rivals: Sequence[Attempt]) -> tuple[Attempt, list[Attempt]]:
    """Of attempts in order, the one that counts, and the later ones with their problems noted."""
    problems: list[tuple[Attempt, str]] = []
    for attempt in reversed(rivals) if len(rivals) > 1 else []:
        if not (problem := problem_of(course, name, attempt.folder)):
            return attempt, [later.saved(problem=why) for later, why in problems]
        problems.append((attempt, problem))
    return ([each for each in rivals if _has_notebook(each.folder)] or rivals)[-1], []


def problem_of(course: Course, name: str, folder: Path) -> str:
    """Why it cannot be graded, if it cannot. None of its code is run."""
    if not course.is_ours(name):
        return "" if _has_notebook(folder) else "It holds no notebook."
    try:
        take_in(folder, course.assignment(name), course.limits)
    except IntakeError as error:
        return str(error)
    return ""


def _is_overtaken(course: Course, name: str, attempt: Attempt, known: Sequence[Attempt]) -> bool:
    later = (other for other in known if attempt.precedes(other))
    return any(not problem_of(course, name, other.folder) for other in later)


def _has_notebook(folder: Path) -> bool:
    return any(may_be_notebook(path.name) for path in work_files(folder))


def _filed_before(course: Course, delivery: Delivery, known: Sequence[Attempt]) -> Attempt | None:
    """The same files are another attempt only if they were handed in at another time."""
    new = delivery.receipt
    alike = [a for a in known if new.digest == (a.receipt.digest or digest_of_folder(a.folder))]
    alike.sort(key=lambda attempt: not attempt.counts)
    if new.serial:
        return next((a for a in alike if a.receipt.serial in (0, new.serial)), None)
    time = delivery.written_time and course.calendar.instant(delivery.written_time)
    for attempt in alike:
        if new.stamp in ("", attempt.receipt.stamp) or attempt.time in (None, time):
            return attempt
    # Moodle's worksheet has only the time of the last attempt, whichever download it goes with.
    is_anothers_time = new.needs_time and any(a.receipt.stamp == new.stamp for a in known)
    return alike[0] if alike and is_anothers_time else None


def _refreshed(course: Course, attempt: Attempt, delivery: Delivery) -> Attempt:
    """Any mending by the instructor stays, and so does a time that they gave."""
    new, old = delivery.receipt, attempt.receipt
    if attempt.time is None and (time := _time_of(course, delivery)):
        attempt = attempt.timed(time, course.calendar)
    if new.prefix:
        old = replace(old, prefix=new.prefix, file=new.file, serial=new.serial)
        old = replace(old, late=new.late, needs_time=new.needs_time, anonymous=new.anonymous)
    receipt = replace(old, stamp=old.stamp or new.stamp, team=new.team or old.team)
    receipt = replace(receipt, digest=new.digest, clock=attempt.receipt.clock)
    return attempt if receipt == attempt.receipt else replace(attempt, receipt=receipt).saved()


def _time_of(course: Course, delivery: Delivery) -> datetime | None:
    try:
        return delivery.written_time or course.calendar.as_written(delivery.receipt.stamp)
    except ValueError:
        return None


def _unpacked(course: Course, delivery: Delivery, folder: Path) -> Attempt:
    for name, entry in delivery.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with entry.open() as content, (folder / name).open("wb") as copy:
            shutil.copyfileobj(content, copy)
    attempt = Attempt(folder, delivery.receipt, course.time_of(folder))
    if delivery.written_time:
        return attempt.timed(delivery.written_time, course.calendar)
    return attempt


@contextmanager
def _scratch(course: Course) -> Iterator[Path]:
    folder = course.root / _SCRATCH
    shutil.rmtree(folder, ignore_errors=True)  # of a run that was killed
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
