"""`lmgrade leaderboard`: the project's ranking, under chosen names, with ties."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.books import holds
from autograder.books.standings import Standing, Standings
from autograder.course.settings import read_seed
from autograder.course.spreadsheet_text import some_of
from autograder.templating import render
from lmcourse.project.baselines import MARGIN
from lmcourse.project.scores import Score, interval_of, resampled
from lmcourse.support.atomic_files import replace_file


@dataclass(frozen=True)
class Row:
    rank: int
    name: str
    bits: float
    behind: tuple[float, float] | None  # the interval of its distance from the first


def write_leaderboard(
    standings: Standings, output: Path | None, unnamed: Collection[str], real_names: bool
) -> list[str]:
    entries = []
    left_out = defaultdict(list)
    for standing in standings.students:
        match _figures_or_reason(standings, standing):
            case dict(figures):
                entries.append((standing, figures))
            case str(reason) if standing.attempt:
                left_out[reason].append(standing.person.id)
    if not entries:
        raise ValueError(f"No entry has a score to rank. Run `lmgrade grade {standings.name}`.")
    # A team's members all have its entry.
    teams = {(s.team or s.person.id, bool(s.team)): (s, figures) for s, figures in entries}
    hidden = {(s.team or s.person.id, bool(s.team)) for s, _ in entries if s.person.id in unnamed}
    chosen = {key: "" if key in hidden else each["nickname"] for key, (_, each) in teams.items()}
    names = [
        (s.team or s.person.name or s.person.id) if real_names else name
        for (s, _), name in zip(teams.values(), _public_names(standings, chosen))
    ]
    scores = [Score.of(each["bits"], each["lengths"]) for _, each in teams.values()]
    page = render(
        "autograder.reports",
        "leaderboard.html",
        title=standings.title,
        rows=ranked(names, scores),
        baselines=sorted(entries[0][1]["baselines"].items(), key=lambda pair: pair[1]),
        margin=MARGIN,
        characters=int(scores[0].lengths.sum()),
        is_simulated=all(s.person.id.startswith("simulated-") for s, _ in entries),
    )
    suffix = "leaderboard_with_names" if real_names else "leaderboard"
    output = output or standings.course.root / "reports" / f"{standings.name}_{suffix}.html"
    replace_file(output, page)
    said = [f"Wrote {output}, with {len(scores)} entries. Read the names before you post it."]
    return said + [f"Not ranked, as {why}. {some_of(who)}" for why, who in left_out.items()]


def ranked(names: Sequence[str], scores: Sequence[Score]) -> list[Row]:
    """An entry shares the rank of the best one above it, unless that is clearly better."""
    draws = resampled(scores)
    order = sorted(range(len(scores)), key=lambda at: (scores[at].bits_per_character, names[at]))
    rows = []
    head = order[0]
    rank = 1
    for place, at in enumerate(order, start=1):
        if interval_of(draws[at] - draws[head])[0] > 0:
            head = at
            rank = place
        behind = interval_of(draws[at] - draws[order[0]]) if place > 1 else None
        rows.append(Row(rank, names[at], scores[at].bits_per_character, behind))
    return rows


def _figures_or_reason(standings: Standings, standing: Standing) -> dict[str, Any] | str:
    """An entry's figures if it is ranked, or else why it is not."""
    result = standings.result(standing)
    if result is None or holds.OLD_TESTS in standing.holds:
        return "the entry needs `lmgrade grade`"
    cell = standings.assignment.cells[standings.assignment.entry_test or 0].grade_id
    mark = next((mark for mark in result.marks if mark.cell == cell), None)
    grade = next((grade for grade in standing.grades if grade.cell == cell), None)
    if mark is None or grade is None:
        return "what they handed in could not be graded"
    if grade.is_waiting:
        return "the entry waits for your decision in `lmgrade mark`"
    if not mark.report.get("figures"):
        return "there is no entry" if mark.state == "blank" else "the entry failed the audit"
    return "a marker gave the entry 0" if grade.by_hand == 0 else dict(mark.report["figures"])


def _public_names(standings: Standings, chosen: Mapping[tuple[str, bool], str]) -> Iterator[str]:
    """Nobody can appear as a classmate, and no two alike."""
    seed = read_seed(standings.course.root)
    owners: dict[str, set[str]] = {}
    for each in standings.students:
        person = each.person
        for known in [person.id, person.name, *(value for _, value in person.keys)]:
            owners.setdefault(_plain(known), set()).add(each.team or person.id)
    times = Counter(map(_plain, chosen.values()))
    for (owner, _), name in chosen.items():
        code = hashlib.sha256(f"{seed}/leaderboard/{owner}".encode()).hexdigest()[:6]
        if not name or owners.get(_plain(name), set()) - {owner}:
            yield f"Entry {code}"
        else:
            yield f"{name} ({code})" if times[_plain(name)] > 1 else name


def _plain(name: str) -> str:
    """Without case, accents, punctuation or the order of the words."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    unaccented = "".join(each for each in letters if not unicodedata.combining(each))
    return " ".join(sorted(re.findall(r"\w+", unaccented))) or name or " "
