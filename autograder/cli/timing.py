"""Subcommands about deadlines, and when work was handed in."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.shared import Encoding, OneName, course_at, say, say_all
from lmcourse.support.commands import plain_errors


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
    from autograder.students.deadlines import change_deadline
    from autograder.students.roster import load_people

    with plain_errors():
        if student and (not when or (per_day, grace) != (None, None)):
            raise ValueError("--student takes a new deadline, and no policy: that is the class's.")
        if per_day != per_day:
            raise ValueError("--per-day must be a number from 0 to 100.")
        course = course_at()
        name = course.name_like(name)
        show = course.calendar.show
        deadline = change_deadline(
            course,
            name,
            course.calendar.read(when) if when else None,
            load_people(course).find(student).id if student else None,
            percent_per_day=per_day,
            grace_minutes=grace,
        )
    if deadline.due:
        say(f"{name} is due {show(deadline.due)} ({course.calendar.zone}).")
    else:
        say(f"{name} has no due date for the class. To set one: `lmgrade due {name} WHEN`.")
    if deadline.percent_per_day:
        say(
            f"Each day begun after a deadline costs {deadline.percent_per_day:g}% of full marks, "
            f"with {deadline.grace_minutes} minutes' grace."
        )
    elif deadline.due or deadline.extensions:
        say("Late work costs nothing. To change that, use --per-day.")
    say_all(f"  {id} has until {show(until)}" for id, until in sorted(deadline.extensions.items()))


def times(
    name: OneName,
    file: Annotated[
        Path | None, typer.Argument(help="A sheet with any id of each student, and a `time`.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Take the times at which the class handed in. With no file, write a sheet to fill in."""
    from autograder.lms.hand_in_times import take_times, times_to_fill_in
    from autograder.students.listing import read_listing

    with plain_errors():
        course = course_at()
        if file:
            say_all(take_times(course, course.name_like(name), read_listing(file, encoding)))
        else:
            say(times_to_fill_in(course, course.name_like(name)).rstrip("\n"))


def timezone(
    zone: Annotated[str | None, typer.Argument(help="Such as Europe/Amsterdam.")] = None,
    keep: Annotated[
        Literal["clock", "moment"] | None,
        typer.Option(help="Whether a deadline of 23:59 stays 23:59, or stays the same moment."),
    ] = None,
) -> None:
    """Show or change the zone of deadlines and of your LMS's times."""
    from autograder.students.zones import change_zone

    with plain_errors():
        course = course_at(asking=zone is None)
        if zone is None:
            say(f"The course is in {course.calendar.zone}.")
        else:
            say_all(change_zone(course, zone, keep))
