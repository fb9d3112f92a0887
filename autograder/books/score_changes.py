"""Whose score a regrade moves, and in which cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from autograder.books.mark_history import HandMark, History, follow
from autograder.books.marks import CellGrade, total_of
from autograder.books.result import Result, Status
from autograder.course.spreadsheet_text import number_text, some_of


class ScoreChanges:
    def __init__(
        self, grades: Mapping[str, Sequence[CellGrade]], histories: Mapping[str, History]
    ) -> None:
        """Given the gradebook as it was before, for the marks that were given by hand."""
        self._grades, self._histories, self._compared = grades, histories, 0
        self._moved: list[tuple[float, str]] = []
        self._to_mark_again: dict[str, list[str]] = defaultdict(list)
        self._no_longer_final: dict[str, list[str]] = defaultdict(list)  # by cell

    def add(self, before: Result | None, after: Result) -> None:
        if before is None:
            return
        self._compared += 1
        given = {g.cell: HandMark(g.by_hand, g.extra) for g in self._grades.get(after.student, [])}
        holding = follow(self._histories.get(after.student), given, after, {})[1]
        old, new = _grades(before, given), _grades(after, holding)
        cells = _changes(old, new) if old and new else []
        if old and new and before.max_score != after.max_score:
            cells.append(f"now out of {after.max_score:g}")
        if cells or bool(old) != bool(new):
            change = total_of(new, after.max_score) - total_of(old, before.max_score)
            line = f"{after.student}: {_total(before, old)} -> {_total(after, new)}"
            self._moved.append((change, f"{line}  ({', '.join(cells)})" if cells else line))
        was_final = bool(old) and not any(grade.is_waiting for grade in old)
        for grade in new:
            if given.get(grade.cell, HandMark()).score is None:
                if was_final and grade.is_waiting:
                    self._no_longer_final[grade.cell].append(after.student)
            elif grade.is_waiting:
                self._to_mark_again[f"The points of {grade.cell} changed"].append(after.student)
            elif grade.by_hand is None and grade.auto is None:
                self._to_mark_again[f"The answer to {grade.cell} is new"].append(after.student)

    def lines(self) -> list[str]:
        """The largest fall first."""
        if not self._compared:
            return []
        count = f"Of {self._compared} that were graded before, {len(self._moved)} move"
        lines = [f"{count}, before any late penalty:" if self._moved else f"{count}."]
        lines += [f"  {line}" for _, line in sorted(self._moved)]
        for why, students in sorted(self._to_mark_again.items()):
            lines.append(f"{why}, so it waits for another look. {some_of(sorted(students))}")
        for cell, students in sorted(self._no_longer_final.items()):
            lines.append(
                f"No longer final, as {cell} now waits for a mark. {some_of(sorted(students))}"
            )
        return lines


def _grades(result: Result, given: Mapping[str, HandMark]) -> list[CellGrade]:
    """Empty where there is no grade."""
    grades = []
    for mark in result.marks if result.status == Status.GRADED else []:
        hand = given.get(mark.cell, HandMark())
        is_waiting = hand.is_waiting(mark.points)
        grades.append(CellGrade(mark.cell, mark.points, hand.score, hand.extra, is_waiting))
    return grades


def _changes(before: Sequence[CellGrade], after: Sequence[CellGrade]) -> list[str]:
    old, new = ({grade.cell: grade.score for grade in grades} for grades in (before, after))
    changes = {cell: round(new.get(cell, 0) - old.get(cell, 0), 6) for cell in old | new}
    return [f"{cell} {change:+g}" for cell, change in changes.items() if change]


def _total(result: Result, grades: Sequence[CellGrade]) -> str:
    return number_text(total_of(grades, result.max_score)) if grades else result.status
