"""`lmgrade times`: when each student handed in, where the download does not say."""

from collections.abc import Mapping

from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook, record_times
from autograder.course.spreadsheet_text import csv_text, some_of
from autograder.course.times import Calendar
from autograder.students.attempts import attempts_of, counting
from autograder.students.listing import Listing
from autograder.students.people import People
from autograder.students.roster import load_people
from autograder.students.zones import note_zone


def times_in(listing: Listing, people: People, calendar: Calendar) -> dict[str, str]:
    """By student, as they are written. Every one of them can be read."""
    if (column := listing.column_of("time")) is None:
        return {}
    for row in listing.students:
        try:
            if (text := listing.cell(row, column)) not in ("", "-"):
                calendar.read(text)
        except ValueError as error:
            raise ValueError(f"Row {row + 1} of {listing.file}: {error}") from error
    return listing.values_of("time", people)


def times_to_fill_in(course: Course, name: str) -> str:
    """A sheet of the attempts that may be late, and have no time."""
    rows = [["username", "name", "time"]]
    for student, person in sorted(load_people(course).by_id.items()):
        attempt = counting(attempts_of(course, student, name))
        if attempt and attempt.unknown_until:
            rows.append([student, person.name, ""])
    return csv_text(rows)


def take_times(course: Course, name: str, listing: Listing) -> list[str]:
    if listing.column_of("time") is None:
        raise ValueError(f"{listing.file} has no column of times. Head one with `time`.")
    people = load_people(course)
    said = _set_times(course, name, times_in(listing, people, course.calendar))
    listed = list(listing.students.values())
    if strangers := [str(w) for w, m in zip(listed, people.match_all(listed)) if not m.person]:
        said.append(
            f"Left aside, as the row is no one student of this course. {some_of(strangers)}"
        )
    return said


def _set_times(course: Course, name: str, times: Mapping[str, str]) -> list[str]:
    """For the attempts that count. One member's time is also that of their team's copies."""
    written = {student: course.calendar.as_written(text) for student, text in times.items()}
    with course.locked(), open_gradebook(course) as book:
        found = {s: counting(attempts_of(course, s, name)) for s in course.submissions(name)}
        attempts = {student: attempt for student, attempt in found.items() if attempt}
        shared = {
            attempts[student].shared_as: time
            for student, time in written.items()
            if student in attempts and attempts[student].receipt.team
        }
        note_zone(course)
        timed = {
            student: attempt.timed(time, course.calendar).time
            for student, attempt in attempts.items()
            if (time := written.get(student) or shared.get(attempt.shared_as))
        }
        record_times(book, name, timed)
    said = [f"{name}: set the time of {len(timed)} submissions, in {course.calendar.zone}."]
    for remark, students in {
        "Have a time, but handed in nothing": sorted(written.keys() - attempts.keys()),
        "Still without a time": [
            s for s, a in attempts.items() if a.unknown_until and s not in timed
        ],
    }.items():
        if students:
            said.append(f"{remark}. {some_of(students)}")
    return said
