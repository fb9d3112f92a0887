"""Subcommands that grade, and that open the formgrader."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from autograder.cli.shared import (
    Folder,
    Jobs,
    Name,
    Students,
    course_at,
    say,
    student_ids,
)
from lmcourse.support.commands import Browser, Port, plain_errors
from lmcourse.support.threads import use_one_thread

Engine = Annotated[
    Literal["fork", "spawn"] | None,
    typer.Option(help="How students' code is started. By default, fork on Linux."),
]


def grade(
    name: Name = None,
    jobs: Jobs = None,
    force: Annotated[bool, typer.Option("--force", help="Also grade what is unchanged.")] = False,
    engine: Engine = None,
    student: Students = None,
) -> None:
    """Grade what lies in submitted/STUDENT/NAME/ and has changed."""
    _grade(name, student, jobs=jobs, force=force, engine=engine)


def regrade(
    name: Name = None,
    jobs: Jobs = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show, but save nothing.")] = False,
    engine: Engine = None,
) -> None:
    """Grade everything again, and show whose score moves. Your marks and comments stay."""
    _grade(name, None, jobs=jobs, force=True, engine=engine, dry_run=dry_run)


def open_(folder: Folder = Path(), port: Port = None, browser: Browser = True) -> None:
    """Open JupyterLab on a course folder. The formgrader is in its Nbgrader menu."""
    from lmcourse.student.lab import serve

    with plain_errors():
        root = course_at(folder.expanduser()).root
    serve(root, None, port, browser, student=False)


def _grade(name: str | None, students: list[str] | None, **options: Any) -> None:
    use_one_thread()
    from autograder.grading.batch import Options, grade_course

    with plain_errors():
        course = course_at()
        chosen = Options(**options, students=student_ids(course, students))
        is_sound = grade_course(course, name, chosen, say)
    raise typer.Exit(0 if is_sound else 1)
