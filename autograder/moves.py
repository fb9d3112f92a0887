"""Whose score a regrade moves, and in which cells."""

from collections.abc import Mapping, Sequence

from autograder.marks import CellGrade
from autograder.result import Result, Status
from autograder.spreadsheet_text import number_text


class Moves:
    def __init__(self, grades: Mapping[str, Sequence[CellGrade]]) -> None:
        """Given the gradebook as it was before, for the marks that were given by hand."""
        self._grades, self._compared = grades, 0
        self._moved: list[tuple[float, str]] = []
        self._to_mark_again: set[str] = set()

    def add(self, before: Result | None, after: Result) -> None:
        if before is None:
            return
        self._compared += 1
        old, new = self._scores(before), self._scores(after)
        if (old is None or new is None) and old != new:
            totals = _total(before, old), _total(after, new)
            self._moved.append((0, f"{after.student}: {' -> '.join(totals)}"))
        elif old is not None and new is not None and (cells := _changes(old, new)):
            change = round(sum(new.values()) - sum(old.values()), 6)
            totals = _total(before, old), _total(after, new)
            line = f"{after.student}: {' -> '.join(totals)}  ({', '.join(cells)})"
            self._moved.append((change, line))
        worth = {mark.cell: mark.max_points for mark in before.marks}
        by_hand = {g.cell for g in self._grades.get(after.student, []) if g.by_hand is not None}
        self._to_mark_again |= {
            mark.cell
            for mark in after.marks
            if mark.cell in by_hand and worth.get(mark.cell, mark.max_points) != mark.max_points
        }

    def lines(self) -> list[str]:
        """The largest fall first."""
        if not self._compared:
            return []
        count = f"Of {self._compared} that were graded before, {len(self._moved)} move"
        lines = [f"{count}, before any late penalty:" if self._moved else f"{count}."]
        lines += [f"  {line}" for _, line in sorted(self._moved)]
        for cell in sorted(self._to_mark_again):
            lines.append(
                f"The points of {cell} changed. Your marks stay, flagged for another look."
            )
        return lines

    def _scores(self, result: Result) -> dict[str, float] | None:
        if result.status != Status.GRADED:
            return None
        grades, scores = {g.cell: g for g in self._grades.get(result.student, [])}, {}
        for mark in result.marks:
            given = grades.get(mark.cell)
            by_hand, extra = (given.by_hand, given.extra) if given else (None, None)
            scores[mark.cell] = CellGrade(mark.cell, mark.points, by_hand, extra, False).score
        return scores


def _changes(old: Mapping[str, float], new: Mapping[str, float]) -> list[str]:
    changes = {cell: round(new.get(cell, 0) - old.get(cell, 0), 6) for cell in {**old, **new}}
    return [f"{cell} {change:+g}" for cell, change in changes.items() if change]


def _total(result: Result, scores: Mapping[str, float] | None) -> str:
    return result.status if scores is None else number_text(round(sum(scores.values()), 6))
