"""What the subcommands have in common."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lmcourse.student.commands import printable

if TYPE_CHECKING:
    from autograder.folders import Course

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
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
]


def course_at(start: Path = Path()) -> "Course":
    from autograder.course import course_root, load_config
    from autograder.folders import Course

    return Course(load_config(course_root(start)))


def use_one_thread() -> None:
    """Before numpy is loaded: workers are forked from here, and would hang on its threads."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")


def say(line: str, err: bool = False) -> None:
    typer.echo(printable(line), err=err)


def say_all(lines: Iterable[str], err: bool = False) -> None:
    for line in lines:
        say(line, err)
