"""Subcommands that make a course, and what is sent out from it."""

from typing import Annotated

import typer

from autograder.cli.shared import (
    Folder,
    Jobs,
    OneName,
    Output,
    course_at,
    say,
    say_all,
)
from lmcourse.support.commands import plain_errors
from lmcourse.support.threads import use_one_thread


def build(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; fail on a difference.")
    ] = False,
    outputs: Annotated[
        bool, typer.Option("--outputs", help="Also run those whose code changed, for the website.")
    ] = False,
) -> None:
    """Make the student notebooks from the masters."""
    from autograder.authoring import masters
    from autograder.authoring.recorded_checks import store_recordings

    with plain_errors():
        stale = masters.build(write=not check) + store_recordings(write=not check)
        if outputs:
            from autograder.website.outputs import refresh_outputs

            stale += refresh_outputs(say, write=not check)
    if stale and check:
        say(f"Out of date: {', '.join(stale)}. Run the same without --check.", err=True)
        raise typer.Exit(1)
    say(f"Built {', '.join(stale)}" if stale else "The student notebooks are up to date.")


def init(
    folder: Folder,
    update: Annotated[
        bool, typer.Option("--update", help="Take newer editions, with your edits kept.")
    ] = False,
) -> None:
    """Make an nbgrader course in a folder. Files that are already there are left alone."""
    from autograder.authoring.creation import begin_course, take_notebooks

    root = folder.expanduser().resolve()
    with plain_errors():
        begin_course(root)
        zone = course_at(root).calendar.zone
        changes = take_notebooks(root, update)
    added, newer = changes.added, changes.newer
    say(f"Added {', '.join(added)}." if added else "The course has every notebook already.")
    if newer and update:
        say(f"Updated {', '.join(newer)}. What you had is in {root / 'superseded' / 'source'}")
    elif newer:
        say(f"There are other editions of {', '.join(newer)}. To take them, add --update.")
    say_all(changes.remarks)
    if changes.graded:
        say(
            f"Work on {', '.join(changes.graded)} was graded with the earlier edition. Where the "
            "tests have changed, its scores are not final until you run `lmgrade regrade`."
        )
    if changes.is_new_course:
        say(f"Deadlines are in {zone}. To change that, use `lmgrade timezone`.")
        say(f"Next, in {root}: `lmgrade handout 00-03`, and later `lmgrade import NAME DOWNLOAD`.")
    elif newer and update:
        say("Students keep the edition that they have, until a new handout gives them this one.")


def handout(
    chapters: Annotated[
        list[str] | None, typer.Argument(help="Such as 00-03, or 04 07. By default, all.")
    ] = None,
    output: Output = None,
    colab: Annotated[
        bool, typer.Option("--colab", help="Write a folder: the zip, and notebooks for Colab.")
    ] = False,
    address: Annotated[
        str, typer.Option(metavar="URL", help="Where Colab will find the zip. Implies --colab.")
    ] = "",
) -> None:
    """Check the notebooks, and make the zip that students get, with all that they need."""
    use_one_thread()
    from autograder.shipping.colab import make_colab_handout
    from autograder.shipping.course_check import remarks_on
    from autograder.shipping.handout import make_handout

    with plain_errors():
        course = course_at()
        names = course.names_like(chapters or []) or list(filter(course.is_ours, course.names))
        for name in names:
            course.adopt(name)
        say_all(remarks_on(course, names))
        if colab or address:
            folder = make_colab_handout(course, names, output, address)
            say(f"Wrote {folder}, with the zip and with {', '.join(names)} for Colab.")
            where = f"put the zip at {address}" if address else "the zip, which students upload"
            say(f"Post the notebooks, and {where}.")
            return
        path = make_handout(course, names, output)
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB), with {', '.join(names)}.")
    say("Students unpack it and run `python3 start.py`.")


def solutions(name: OneName, output: Output = None) -> None:
    """Write the model answers and rubrics, for assistants or for after the deadline."""
    from autograder.shipping.solutions import write_solutions

    with plain_errors():
        course = course_at()
        path = write_solutions(course, course.name_like(name), output)
    say(f"Wrote {path}. It holds every answer and rubric, and no hidden test.")


def gradescope(name: OneName, output: Output = None) -> None:
    """Make an assignment's autograder zip for Gradescope."""
    from autograder.shipping.gradescope import make_gradescope_zip

    with plain_errors():
        course = course_at()
        path = make_gradescope_zip(course, name := course.name_like(name), output)
    say(f"Wrote {path}. It holds the solutions and your seed: give it to Gradescope alone.")
    say(f"Set its autograder points to {course.assignment(name).max_tested_score:g}.")


def demo(folder: Folder, jobs: Jobs = None) -> None:
    """Make a course with a simulated class, grade it, and say what to open."""
    use_one_thread()
    from autograder.grading.batch import Options, grade_course
    from autograder.simulation.demo import finish_demo, make_demo

    root = folder.expanduser().resolve()
    with plain_errors():
        say(make_demo(root))
        grade_course(course_at(root), None, Options(jobs), say)
        say_all(finish_demo(course_at(root)))
