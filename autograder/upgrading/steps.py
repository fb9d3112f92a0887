"""From format 1 to 2. Each step can be run twice, so a run that was killed is finished later."""

import json
from dataclasses import asdict
from datetime import UTC, time, timedelta
from pathlib import Path
from typing import Any

from autograder.books.standings import load_standings
from autograder.course.folder_contents import TIMESTAMP_FILE, work_files
from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook
from autograder.course.settings import COURSE_FILE, COURSE_FORMAT, DEADLINES_FILE, load_config
from autograder.course.times import Calendar, machine_zone, now
from autograder.lms.deliveries import may_be_notebook
from autograder.lms.filing import best_of, problem_of
from autograder.students.attempts import (
    RECEIPT_FILE,
    Attempt,
    Receipt,
    attempts_of,
    digest_of_folder,
    make_count,
    shelved_folders,
)
from autograder.students.ledger import Ledger, Unplaced, possible_owners
from autograder.students.roster import load_people
from autograder.students.zones import write_zone_setting
from autograder.upgrading import is_outdated
from autograder.upgrading.backup import keep_copy
from autograder.upgrading.handouts import note_earlier_handouts
from autograder.upgrading.imports import move_imports
from autograder.upgrading.marks import tie_marks_to_answers
from autograder.upgrading.old_scores import moves, old_json, old_scores
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.records import load_record, save_record

_NOTES_FILE = ".upgrading.json"  # what must outlast a run that is killed
_REPORT = Path("reports", "upgrade.txt")
_MAX_SHOWN = 60


def upgrade(root: Path) -> list[str]:
    with _opened(root).locked():
        if not is_outdated(root):  # another command has just done it
            return []
        course = _opened(root)
        kept = f"The gradebook, records and sources as they were are in {keep_copy(course)}"
        notes = load_record(root / _NOTES_FILE) or _first_notes(course)
        save_record(root / _NOTES_FILE, notes)
        _settle_zone(course)
        with open_gradebook(course) as book:
            move_imports(course, book)
        for name in course.names:
            note_earlier_handouts(course, name)
            _write_receipts(_opened(root), name)
            _upgrade_ledger(course, name)
            _upgrade_grades(_opened(root), name, notes)
        lines = []
        for standings in load_standings(_opened(root), []):
            name = standings.name
            moved = list(moves(standings, notes["scores"][name], notes["causes"][name]))
            lines += [name, *moved] if moved else []
        if lines:
            replace_file(root / _REPORT, "\n".join([*lines, ""]).encode())
        save_record(root / COURSE_FILE, _with_given_cells(root), COURSE_FORMAT)
        (root / _NOTES_FILE).unlink()
    if not lines:
        return ["Upgraded the course folder. No grade moves.", kept]
    rest = f"{len(lines) - _MAX_SHOWN} more lines are" if lines[_MAX_SHOWN:] else "This list is"
    heading = "Upgraded the course folder. These grades move:"
    return [heading, *lines[:_MAX_SHOWN], f"{rest} in {root / _REPORT}", kept]


def _with_given_cells(root: Path) -> dict[str, Any]:
    """Format 1 named each edition, but did not keep the digests by which an update sees edits."""
    record = load_record(root / COURSE_FILE)
    known = json.loads(Path(__file__).with_name("released_cells.json").read_bytes())
    editions = record.get("editions", {})
    return record | {"given": {name: known[e] for name, e in editions.items() if e in known}}


def _opened(root: Path) -> Course:
    """Afresh, since a course remembers what it has found in its folder."""
    return Course(load_config(root))


def _first_notes(course: Course) -> dict[str, Any]:
    with open_gradebook(course) as book:
        scores = {name: old_scores(course, book, name) for name in course.names}
    return {"scores": scores, "causes": {name: {} for name in course.names}}


def _settle_zone(course: Course) -> None:
    """Format 1 read a time in UTC unless the config named a zone, and did not note which."""
    saved = load_record(course.root / DEADLINES_FILE)
    settings = course.config.get("Calendar", {})
    with open_gradebook(course) as book:
        deadlines = [entry.duedate for entry in book.assignments if entry.duedate]
    is_timed = any(course.folder("submitted").glob(f"*/*/{TIMESTAMP_FILE}"))
    if "zone" in saved:
        return
    if (
        deadlines
        or is_timed
        or any(e.get("extensions") for e in saved.get("assignments", {}).values())
    ):
        # A deadline of 23:59 in UTC was entered before the zone was set.
        is_utc = any(due.time() == time(23, 59) for due in deadlines)
        zone = "UTC" if is_utc else settings.get("timezone", "UTC")
        save_record(course.root / DEADLINES_FILE, saved | {"zone": zone})
    elif "timezone" not in settings:
        write_zone_setting(course, machine_zone())


def _write_receipts(course: Course, name: str) -> None:
    """The ledger knew only of the attempt that counts."""
    has_zone = "timezone" in course.config.get("Calendar", {})
    calendar = course.wanted_calendar if has_zone else Calendar(UTC)
    filed = old_json(course, name).get("filed", {})
    moment = now()
    for student, current in course.submissions(name).items():
        entry = filed.get(student, {})
        prefix, is_late = entry.get("prefix", ""), entry.get("late", False)
        folders = [*shelved_folders(course, student, name), current]
        for age, folder in enumerate(reversed(folders)):
            if (folder / RECEIPT_FILE).exists():
                continue
            given = course.time_of(folder)
            files = [path.name for path in work_files(folder)]
            receipt = Receipt(
                received=(moment - timedelta(seconds=age)).isoformat(),
                digest=digest_of_folder(folder),
                file=max(files, key=may_be_notebook, default=""),
                needs_time=is_late or "_assignsubmission_" in prefix,
                clock=calendar.clock(given).isoformat() if given and _is_timed(entry) else "",
            )
            # A plain folder's old digest counted its `timestamp.txt`.
            is_comparable = prefix or not (folder / TIMESTAMP_FILE).exists()
            known = {k: v for k, v in entry.items() if k != "digest" or is_comparable}
            save_record(folder / RECEIPT_FILE, asdict(receipt) | (known if age == 0 else {}))


def _is_timed(entry: dict[str, Any]) -> bool:
    """Whether its time came from an LMS, and so without a zone."""
    return bool(entry.get("prefix")) and not entry.get("serial")


def _upgrade_ledger(course: Course, name: str) -> None:
    if saved := old_json(course, name):
        people = load_people(course)
        unplaced = {
            file: Unplaced(reason, file, maybe=possible_owners(people, file))
            for file, reason in saved.get("unplaced", {}).items()
        }
        Ledger(Ledger.path_of(course.root, name), unplaced).save()


def _upgrade_grades(course: Course, name: str, notes: dict[str, Any]) -> None:
    causes = notes["causes"].setdefault(name, {})
    # A run that was killed may have left a student between two attempts, with none in place.
    students = sorted({*course.submissions(name), *causes})
    if not (course.is_ours(name) and students):
        return
    attempts = {student: attempts_of(course, student, name) for student in students}
    doubtful = {
        student for student in attempts if _may_have_old_marks(course, name, attempts[student])
    }

    def note(student: str, cause: str) -> None:
        causes[student] = cause
        save_record(course.root / _NOTES_FILE, notes)

    tie_marks_to_answers(course, name, doubtful, note)
    for student, theirs in attempts.items():
        if theirs and not (best := best_of(course, name, theirs)[0]).counts:
            note(student, "An earlier attempt counts, as the latest cannot be graded. Grade again.")
            make_count(course, student, name, best)


def _may_have_old_marks(course: Course, name: str, attempts: list[Attempt]) -> bool:
    """Format 1 lost track of a mark's answer at an attempt that could not be graded."""
    problems = [problem_of(course, name, each.folder) for each in attempts if len(attempts) > 1]
    return "" in problems and any(problems[problems.index("") :])
