"""`lmgrade timezone`: a course's times move to another zone only as its instructor says."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook
from autograder.course.settings import CONFIG_FILE, DEADLINES_FILE
from autograder.course.times import Calendar, zone_named
from autograder.students.attempts import Attempt, attempts_of
from autograder.students.roster import load_people
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.records import load_record, save_record


def note_zone(course: Course) -> None:
    """Before a time is stored: the zone in which it was read."""
    saved = load_record(course.root / DEADLINES_FILE)
    if "zone" not in saved:
        save_record(course.root / DEADLINES_FILE, saved | {"zone": str(course.calendar.zone)})


def zone_question(course: Course) -> str:
    old, new = course.calendar.zone, course.wanted_calendar.zone
    whose = (
        "its settings now say" if "timezone" in course.config.get("Calendar", {}) else "you are in"
    )
    return (
        f"This course's deadlines and times were entered in {old}, but {whose} {new}. Nothing "
        "has been moved, and a score that depends on the zone waits. Say once what is meant:\n"
        f"  lmgrade timezone {new} --keep clock     23:59 was meant as 23:59 in {new}\n"
        f"  lmgrade timezone {new} --keep moment    it was meant in {old}, but show {new}\n"
        f"  lmgrade timezone {old}    the course stays in {old}"
    )


def time_in(calendar: Calendar, course: Course, attempt: Attempt) -> datetime | None:
    """An attempt's time, had it been read with another calendar."""
    written = _clock_of(course, attempt)
    return calendar.instant(written) if written else course.time_of(attempt.folder, calendar)


def change_zone(course: Course, name: str, keep: str | None) -> list[str]:
    old = course.calendar
    new = replace(course.calendar, zone=zone_named(name))
    path = course.root / DEADLINES_FILE
    with course.locked():
        has_times = "zone" in load_record(path) and not old.agrees_with(new)
        if has_times and keep is None:
            raise ValueError(
                f"The course has times in {old.zone}. Add --keep clock if 23:59 was meant as 23:59 "
                f"in {name}, or --keep moment if it was meant in {old.zone}."
            )
        write_zone_setting(course, name)
        if has_times and keep == "clock":
            _keep_the_clock(course, new)
        elif "zone" in (saved := load_record(path)):
            save_record(path, saved | {"zone": name})
    return [f"The course is in {name}."]


def write_zone_setting(course: Course, name: str) -> None:
    if course.config.get("Calendar", {}).get("timezone") != name:
        config = course.root / CONFIG_FILE
        replace_file(config, config.read_bytes() + zone_setting(name).encode())


def zone_setting(name: str) -> str:
    return (
        "\n# The zone of deadlines and of your LMS's times. Change it with `lmgrade timezone`.\n"
        f'c.Calendar.timezone = "{name}"\n'
    )


def _keep_the_clock(course: Course, new: Calendar) -> None:
    """Each step can be run twice, and the last one changes the zone."""
    old = course.calendar
    path = course.root / DEADLINES_FILE
    saved: dict[str, Any] = {"assignments": {}} | load_record(path)
    with open_gradebook(course) as book:
        dated = [entry for entry in book.assignments if entry.duedate]
        clocks = saved.get("moving") or {e.name: old.clock(e.duedate).isoformat() for e in dated}
        save_record(path, saved | {"moving": clocks})
        for name, clock in clocks.items():
            due = new.instant(datetime.fromisoformat(clock))
            book.update_or_create_assignment(name, duedate=due)
    for student in load_people(course).by_id:
        for attempt in (a for name in course.names for a in attempts_of(course, student, name)):
            if written := _clock_of(course, attempt):
                attempt.timed(written, new)
    for extensions in (entry.get("extensions", {}) for entry in saved["assignments"].values()):
        for student, until in extensions.items():
            extensions[student] = new.instant(old.clock(datetime.fromisoformat(until))).isoformat()
    save_record(path, {"assignments": saved["assignments"], "zone": str(new.zone)})


def _clock_of(course: Course, attempt: Attempt) -> datetime | None:
    """Its time without a zone, unless another has been put in its place."""
    written = attempt.receipt.clock and datetime.fromisoformat(attempt.receipt.clock)
    return written if written and course.calendar.instant(written) == attempt.time else None
