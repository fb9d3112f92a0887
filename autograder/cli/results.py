"""Subcommands that turn grades into pages and sheets."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.shared import (
    Encoding,
    Name,
    Output,
    Students,
    course_at,
    say,
    say_all,
    student_ids,
)
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.commands import plain_errors

if TYPE_CHECKING:
    from autograder.books.standings import Standings

_SHEET = "Into your LMS's sheet"


def feedback(
    name: Name = None,
    zip: Annotated[bool, typer.Option("--zip", help="Also zip them, named for the LMS.")] = False,
    student: Students = None,
) -> None:
    """Write a page of feedback for each student."""
    from autograder.reports.cautions import cautions
    from autograder.reports.feedback import write_feedback, zip_feedback

    with plain_errors():
        for standings in _graded(name):
            folder = standings.course.folder("feedback")
            wanted = student_ids(standings.course, student)
            pages = write_feedback(standings, wanted)
            say(f"Wrote {len(pages)} pages, each in {folder / 'STUDENT' / standings.name}")
            if zip:
                say_all(zip_feedback(standings, wanted))
            say_all(cautions(standings), err=True)


def report(name: Name = None) -> None:
    """Write one page on the class: scores, what to reteach, and who needs a person."""
    from autograder.reports.class_report import write_report

    with plain_errors():
        for standings in _graded(name):
            say(f"Wrote {write_report(standings)}")


def export(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Such as 03 or 01-06. By default, all that have been handed in."),
    ] = None,
    by: Annotated[
        Literal["assignment", "exercise", "student"],
        typer.Option(help="Add a column for each exercise, or give each student's total."),
    ] = "assignment",
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Give 0 where nothing was handed in.")
    ] = False,
    output: Output = None,
    into: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The sheet to fill in a copy of.", rich_help_panel=_SHEET
        ),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="Part of the column's heading.", rich_help_panel=_SHEET)
    ] = None,
    scale: Annotated[
        bool | None, typer.Option(help="Convert to the column's maximum.", rich_help_panel=_SHEET)
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Write the grades to standard output as CSV, with late penalties applied."""
    from autograder.books.standings import load_standings
    from autograder.reports.cautions import cautions
    from autograder.reports.export import export_csv
    from autograder.reports.grade_sheet import fill_sheet
    from autograder.students.listing import read_listing

    with plain_errors():
        course = course_at()
        assignments = load_standings(course, course.names_like(names or []))
        said: list[str] = []
        if into is None:
            if column or encoding or scale is not None:
                raise ValueError("--column, --encoding and --scale go with --into FILE.")
            # Excel takes a file for UTF-8 only if it starts with a byte order mark.
            encoding = "utf-8-sig" if output else "utf-8"
            content = export_csv(assignments, by, missing_as_zero).encode(encoding, "replace")
        elif len(assignments) != 1 or by != "assignment":
            raise ValueError("--into fills one column. Name one assignment, and leave out --by.")
        elif output and output.exists() and into.exists() and output.samefile(into):
            raise ValueError(f"--output would overwrite {into.name}. Name another file.")
        else:
            listing = read_listing(into, encoding)
            content, said = fill_sheet(assignments[0], listing, column, scale, missing_as_zero)
            if not output and sys.stdout.isatty():
                output = into.with_stem(f"{into.stem}-filled")
        if output:
            replace_file(output, content)
            said.append(f"Wrote {output}")
        else:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        say_all([*said, *cautions(*assignments)], err=True)


def _was_graded(standings: "Standings") -> bool:
    """Even if all has changed since: the old pages must then go."""
    folders = (standings.course.autograded(s.person.id, standings.name) for s in standings.students)
    return any(folder.exists() for folder in folders)


def _graded(name: str | None) -> "list[Standings]":
    from autograder.books.standings import load_standings

    course = course_at()
    found = load_standings(course, [course.name_like(name)] if name else [])
    found = [each for each in found if each.is_ours and _was_graded(each)]
    if not found:
        raise ValueError("None of these notebooks has been graded. Run `lmgrade grade` first.")
    return found
