"""`lmgrade report`: one page on how the class did, what to reteach, and whom to look at."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.books import holds
from autograder.books.result import Result, Status
from autograder.books.rubrics import RUBRIC_HEADING
from autograder.books.standings import Standing, Standings
from autograder.course.outline import Part
from autograder.course.releasing import without_marker_lines
from autograder.reports import likeness
from autograder.templating import render
from lmcourse.exercises.checking import NOT_OWN
from lmcourse.support.atomic_files import replace_file

_PASTED = "the reference, word for word"
_BARS = 10
_STRUGGLING = 0.4  # of the points that tests give
_CROWD, _CROWD_SHARE = 5, 0.05  # when more write the same, it is likelier natural than copied


@dataclass
class PartSummary:
    part: Part
    worth: float
    scores: list[float] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)  # full, some, none, blank, waiting
    mistakes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    answers: dict[str, str] = field(default_factory=dict)

    def add(self, standing: Standing, result: Result | None) -> None:
        marks = [mark for mark in (result.marks if result else []) if mark.cell in self.part.cells]
        score = standing.score_of(self.part)
        student = standing.person.id
        if score is None or standing.waits_in(self.part):
            outcome = "waiting"
        elif not score and marks and all(mark.state == "blank" for mark in marks):
            outcome = "blank"
        else:
            outcome = "full" if score >= self.worth else "some" if score else "none"
        self.outcomes[outcome] += 1
        self.scores += [] if score is None else [score]
        named = dict.fromkeys(mistake for mark in marks for mistake in mark.mistakes)
        # An entry with figures is sound, and only short of a baseline.
        if not named and any(m.state == "failed" and not m.report.get("figures") for m in marks):
            self.mistakes[""].append(student)
        for mistake in named:
            self.mistakes[mistake].append(student)
        answer = result.answers.get(self.part.id, "") if result else ""
        self.answers[f"the team {standing.team}" if standing.team else student] = answer

    @cached_property
    def shapes(self) -> dict[str, likeness.Shape]:
        return {who: self.shape(answer) for who, answer in self.answers.items()}

    def shape(self, answer: str) -> likeness.Shape:
        return (likeness.prose_shape if self.part.is_written else likeness.code_shape)(answer)


def write_report(standings: Standings) -> Path:
    summaries = [PartSummary(part, standings.worth(part)) for part in standings.parts]
    attention = []
    for standing in standings.students:
        result = standings.result(standing)
        for summary in summaries if standing.grades else []:
            summary.add(standing, result)
        attention += [(standing, why) for why in _needs_a_person(standings, standing, result)]
    scores = [standing.score for standing in standings.students if standing.score is not None]
    mistakes = [(s.part, text, who) for s in summaries for text, who in s.mistakes.items() if text]
    groups = [
        (summary.part, group) for summary in summaries for group in _alike(standings, summary)
    ]
    crowd = max(_CROWD, _CROWD_SHARE * len(scores))
    path = standings.course.root / "reports" / f"{standings.name}.html"
    page = render(
        "autograder.reports",
        "class_report.html",
        title=standings.title,
        standings=standings,
        scores=scores,
        median=statistics.median(scores) if scores else None,
        bars=_histogram(scores, standings.max_score),
        summaries=summaries,
        mistakes=sorted(mistakes, key=lambda mistake: -len(mistake[2])),
        attention=attention,
        missing=[s.person.id for s in standings.students if s.handed_in_nothing],
        unmarked=[s.person.id for s in standings.students if s.unmarked],
        stale=[s.person.id for s in standings.students if holds.OLD_TESTS in s.holds],
        flagged=_by_students([(part, g) for part, g in groups if len(g.students) <= crowd]),
        common=[(part, group) for part, group in groups if len(group.students) > crowd],
        likeness=likeness,
    )
    replace_file(path, page)
    return path


def _histogram(scores: Sequence[float], max_score: float) -> list[tuple[str, int]]:
    """Bars of a whole number of points. The last one includes full marks and any extra credit."""
    width = max(1, math.ceil(max_score / _BARS))
    starts = range(0, max(1, math.ceil(max_score)), width)
    counts = Counter(min(max(0, int(score // width)), len(starts) - 1) for score in scores)
    return [(f"{at}–{min(at + width, max_score):g}", counts[n]) for n, at in enumerate(starts)]


def _needs_a_person(standings: Standings, who: Standing, result: Result | None) -> Iterator[str]:
    if not who.grades and who.status != Status.MISSING:
        yield f"No grade ({who.status.replace('_', ' ')}). {who.detail}"
    # The rest have one row for the whole class.
    yield from (hold.to_instructor for hold in who.holds if hold in (holds.NO_TIME, holds.ZONE))
    if who.which_attempt:
        yield who.which_attempt
    if result is None or not who.grades:
        return
    waiting = [part.id for part in standings.parts if who.waits_in(part)]
    if not_asked := [name for name in result.not_asked if name in waiting]:
        asked = f"Their edition did not ask {_listed(not_asked)}."
        yield f"{asked} Mark it by hand, or make it optional."
    refused = [m.report["exercise"] for m in result.marks if m.report.get("headline") == NOT_OWN]
    if refused:
        yield f"Called the course's own solution in {_listed(refused)}."
    required = (part for part in standings.parts if not (part.is_written or part.is_optional))
    tested = sum(map(standings.worth, required))
    if (who.auto_score or 0) < _STRUGGLING * tested:
        yield f"May need help: {who.auto_score:g} of the tests' {tested:g} points."


def _listed(exercises: Sequence[str]) -> str:
    return ", ".join(f"`{exercise}`" for exercise in dict.fromkeys(exercises))


def _alike(standings: Standings, summary: PartSummary) -> list[likeness.Group]:
    assignment, id = standings.assignment, summary.part.id
    model = assignment.cells[assignment.index_by_id[id]].source.split(RUBRIC_HEADING)[0]
    references = {"the model answer": summary.shape(without_marker_lines(model))}
    file = standings.course.contracts.get(id)
    if summary.part.is_written or file is None:
        return likeness.alike(summary.shapes, references)
    ours = likeness.reference_source(file, id)
    pasted = [who for who, text in summary.answers.items() if likeness.is_pasted(text, ours)]
    rest = {who: shape for who, shape in summary.shapes.items() if who not in pasted}
    groups = likeness.alike(rest, {"the reference": likeness.code_shape(ours), **references})
    return [*groups, likeness.Group(pasted, _PASTED)] if pasted else groups


def _by_students(
    groups: Sequence[tuple[Part, likeness.Group]],
) -> list[tuple[tuple[str, ...], str, list[Part]]]:
    """The same students in several exercises are one finding, and the strongest."""
    parts = defaultdict(list)
    for part, group in groups:
        for students in [[one] for one in group.students] if group.like else [group.students]:
            parts[tuple(students), group.like].append(part)
    return sorted(((*key, found) for key, found in parts.items()), key=lambda row: -len(row[2]))
