"""Subcommands that turn grades into pages and sheets."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.shared import Name, Output, course_at, say, say_all
from lmcourse.student.commands import plain_errors
from lmcourse.student.records import replace_file

if TYPE_CHECKING:
    from autograder.standings import Standings

_SHEET = "Into your LMS's sheet"


def feedback(
    name: Name = None,
    zip: Annotated[bool, typer.Option("--zip", help="Also zip them, named for the LMS.")] = False,
) -> None:
    """Write a page of feedback for each student."""
    from autograder.pages.feedback import write_feedback

    with plain_errors():
        for standings in _graded(name):
            folder = standings.course.folder("feedback")
            zipped = standings.course.root / "uploads" / f"{standings.name}_feedback.zip"
            pages = write_feedback(standings, zipped if zip else None)
            say(f"Wrote {len(pages)} pages as {folder / 'STUDENT' / standings.name}")
            say_all([f"To upload: {zipped}"] * bool(zip and pages))
            say_all(standings.cautions(), err=True)


def report(name: Name = None) -> None:
    """Write one page on the class: scores, what to reteach, and who needs a person."""
    from autograder.pages.class_report import write_report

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
) -> None:
    """Write the grades to standard output as CSV, with late penalties applied."""
    from autograder.export import export_csv
    from autograder.lms.template import fill_template
    from autograder.standings import load_standings

    with plain_errors():
        course = course_at()
        assignments = load_standings(course, course.names_like(names or []))
        said: list[str] = []
        if into is None:
            if column or scale is not None:
                raise ValueError("--column and --scale go with --into FILE.")
            # Excel takes a file for UTF-8 only if it starts with a byte order mark.
            encoding = "utf-8-sig" if output else "utf-8"
            content = export_csv(assignments, by, missing_as_zero).encode(encoding, "replace")
        elif len(assignments) != 1 or by != "assignment":
            raise ValueError("--into fills one column. Name one assignment, and leave out --by.")
        elif output and output.exists() and into.exists() and output.samefile(into):
            raise ValueError(f"--output would overwrite {into.name}. Name another file.")
        else:
            content, said = fill_template(assignments[0], into, column, scale, missing_as_zero)
            if not output and sys.stdout.isatty():
                output = into.with_stem(f"{into.stem}-filled")
        if output:
            replace_file(output, content)
            said.append(f"Wrote {output}")
        else:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        say_all([*said, *(line for each in assignments for line in each.cautions())], err=True)


def _graded(name: str | None) -> "list[Standings]":
    from autograder.standings import load_standings

    course = course_at()
    found = load_standings(course, [course.name_like(name)] if name else [])
    found = [
        each for each in found if course.is_ours(each.name) and any(map(each.result, each.students))
    ]
    if not found:
        raise ValueError("None of these notebooks has been graded. Run `lmgrade grade` first.")
    return found
