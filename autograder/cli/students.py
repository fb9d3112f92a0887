"""Subcommands about the class: who is in it, and what they hand in."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.shared import Encoding, OneName, course_at, say, say_all
from lmcourse.support.commands import plain_errors


def roster(
    file: Annotated[
        Path | None, typer.Argument(help="A CSV or .xlsx file, such as your LMS's grade sheet.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Add the students of a roster. With no file, list those who are known."""
    from autograder.students.listing import read_listing
    from autograder.students.roster import enrol, load_people, save_people, take_teams

    with plain_errors(), (course := course_at()).locked():
        people = load_people(course)
        if file:
            said = enrol(people, listing := read_listing(file, encoding))
            take_teams(people, listing)
            save_people(course, people)
            say_all(said)
            return
    for id, person in sorted(people.by_id.items()):
        ids = [value for _, value in person.keys]
        say("  ".join([f"{id:<24}", f"{person.name:<24}", *ids, person.team]).rstrip())
    say(f"{len(people.by_id)} students.")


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
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help="Say that a file which was not placed is nobody's."),
    ] = None,
    teams: Annotated[
        bool | None, typer.Option(help="Whether one member's upload is for their whole team.")
    ] = None,
    lms: Annotated[
        Literal["canvas", "moodle", "blackboard", "brightspace", "folders"] | None,
        typer.Option(help="By default, this is recognised from the names of the files."),
    ] = None,
    encoding: Encoding = None,
) -> None:
    """File a download from an LMS, or plain folders, under submitted/."""
    from autograder.lms.importing import Directions, import_download
    from autograder.students.listing import read_listing

    with plain_errors():
        matches = dict(pair.rpartition("=")[::2] for pair in match or [])
        if "" in matches:
            raise ValueError("Write --match as WHAT=STUDENT, as the list of unplaced files shows.")
        course = course_at()
        listing = read_listing(roster, encoding) if roster else None
        told = Directions(listing, matches, ignore or [], lms, teams)
        say_all(import_download(course, course.name_like(name), source, told))


def attempts(
    name: OneName,
    student: Annotated[str, typer.Argument(help="Any of their ids, or their name.")],
    use: Annotated[
        int | None, typer.Option(metavar="N", help="Make this attempt count, with its own time.")
    ] = None,
) -> None:
    """List a student's attempts, or choose the one that counts."""
    from autograder.lms.choosing_attempts import list_attempts, use_attempt
    from autograder.students.roster import load_people

    with plain_errors():
        course = course_at()
        name = course.name_like(name)
        student = load_people(course).find(student).id
        if use is None:
            say_all(list_attempts(course, name, student))
        else:
            say_all(use_attempt(course, name, student, use))
