"""What the subcommands have in common."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lmcourse.support.commands import printable

if TYPE_CHECKING:
    from autograder.course.folders import Course

Folder = Annotated[Path, typer.Argument(metavar="DIR")]
OneName = Annotated[str, typer.Argument(help="An assignment, or the start of its name.")]
Name = Annotated[
    str | None,
    typer.Argument(help="An assignment, or the start of its name. By default, all that have any."),
]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, max=256, help="How many to grade at once. By default, one a core."),
]
Students = Annotated[
    list[str] | None, typer.Option(help="Only this student. It can be given several times.")
]
Encoding = Annotated[
    str | None, typer.Option(help="Of the sheet, if its names come out wrong. Such as cp1250.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
]


def course_at(start: Path = Path(), asking: bool = True) -> "Course":
    """Upgraded, if it was made by an earlier version."""
    from autograder.course.folders import Course
    from autograder.course.settings import course_root, load_config
    from autograder.upgrading import bring_up_to_date

    root = course_root(start)
    say_all(bring_up_to_date(root, asking), err=True)
    return Course(load_config(root))


def student_ids(course: "Course", typed: list[str] | None) -> list[str]:
    from autograder.students.roster import load_people

    return [person.id for person in map(load_people(course).find, typed)] if typed else []


def say(line: str, err: bool = False) -> None:
    typer.echo(printable(line), err=err)


def say_all(lines: Iterable[str], err: bool = False) -> None:
    for line in lines:
        say(line, err)
