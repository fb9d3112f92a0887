"""Subcommands about the class: who is in it, their deadlines, and what they hand in."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.shared import OneName, course_at, say, say_all
from lmcourse.student.commands import plain_errors


def roster(
    file: Annotated[
        Path | None, typer.Argument(help="A CSV or .xlsx file, such as your LMS's grade sheet.")
    ] = None,
) -> None:
    """Add the students of a roster. With no file, list those who are known."""
    from autograder.lms.listing import read_listing
    from autograder.roster import enrol, load_people, save_people

    with plain_errors(), (course := course_at()).locked():
        people = load_people(course)
        if file:
            said = enrol(people, list(read_listing(file).students().values()))
            save_people(course, people)
            say_all(said)
            return
    for id, person in sorted(people.by_id.items()):
        say("  ".join([f"{id:<24}", f"{person.name:<24}", *(v for _, v in person.keys)]).rstrip())
    say(f"{len(people.by_id)} students.")


def due(
    name: OneName,
    when: Annotated[str | None, typer.Argument(help="Such as '2026-09-01 23:59'.")] = None,
    student: Annotated[
        str | None, typer.Option(help="Give this student an extension until then.")
    ] = None,
    per_day: Annotated[
        float | None,
        typer.Option(min=0, max=100, help="The percentage of full marks that each late day costs."),
    ] = None,
    grace: Annotated[int | None, typer.Option(min=0, help="Late minutes that are free.")] = None,
) -> None:
    """Set or show a deadline, its late policy and its extensions."""
    from autograder.deadlines import change_deadline
    from autograder.roster import load_people

    with plain_errors():
        if student and (not when or (per_day, grace) != (None, None)):
            raise ValueError("--student takes a new deadline, and no policy: that is the class's.")
        if per_day != per_day:
            raise ValueError("--per-day must be a number from 0 to 100.")
        course = course_at()
        name, show = course.name_like(name), course.calendar.show
        deadline = change_deadline(
            course,
            name,
            course.calendar.read(when) if when else None,
            load_people(course).find(student).id if student else None,
            percent_per_day=per_day,
            grace_minutes=grace,
        )
    date = f"is due {show(deadline.due)} ({course.calendar.zone})"
    say(f"{name} {date if deadline.due else 'has no due date'}.")
    say(
        f"Each day begun after that costs {deadline.percent_per_day:g}% of full marks, "
        f"with {deadline.grace_minutes} minutes' grace."
    )
    say_all(f"  {id} has until {show(until)}" for id, until in sorted(deadline.extensions.items()))


def import_(
    name: OneName,
    source: Annotated[Path, typer.Argument(metavar="ZIP_OR_DIR")],
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read this roster first. Moodle's also gives the times."),
    ] = None,
    match: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT=STUDENT", help="Place what an earlier import could not."),
    ] = None,
    lms: Annotated[
        Literal["canvas", "moodle", "blackboard", "brightspace", "folders"] | None,
        typer.Option(help="By default, this is recognised from the names of the files."),
    ] = None,
) -> None:
    """File a download from an LMS, or plain folders, under submitted/."""
    from autograder.lms.importing import import_download

    with plain_errors():
        matches = dict(pair.rpartition("=")[::2] for pair in match or [])
        if "" in matches:
            raise ValueError("Write --match as WHAT=STUDENT, as the list of unplaced files shows.")
        course = course_at()
        say_all(import_download(course, course.name_like(name), source, roster, matches, lms))
