"""What an instructor should know before scores go out."""

from collections import defaultdict
from collections.abc import Iterator

from autograder.books import holds
from autograder.books.result import Status
from autograder.books.standings import Standing, Standings
from autograder.course.spreadsheet_text import some_of


def cautions(*assignments: Standings) -> list[str]:
    return [f"{each.name}: {line}" for each in assignments for line in _on_the_class(each)]


def _on_the_class(standings: Standings) -> Iterator[str]:
    named: dict[str, list[str]] = defaultdict(list)
    for standing in standings.students:
        for reason in _on_one_student(standings, standing):
            named[reason].append(standing.person.id)
    yield from (f"{reason} {some_of(students)}" for reason, students in named.items())
    current = (s for s in standings.students if s.grader_digest and holds.OLD_TESTS not in s.holds)
    if any(standing.grader_digest != standings.instructions.digest for standing in current):
        yield "Another version of lmgrade graded these. `lmgrade regrade` tries this one."


def _on_one_student(standings: Standings, standing: Standing) -> Iterator[str]:
    yield from (hold.to_instructor for hold in standing.holds)
    if not standing.grades and standing.status != Status.MISSING:
        yield "Handed in, but with no grade."
    if standing.which_attempt:
        yield "An earlier attempt counts: see `lmgrade attempts`."
    is_late = standing.attempt and (standing.days_late or standing.attempt.receipt.late)
    if is_late and standing.days_late != 0 and not standings.deadline.percent_per_day:
        yield "Late, but no penalty is set: see `lmgrade due`."
