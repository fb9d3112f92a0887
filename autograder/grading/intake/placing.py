"""Match a submission's cells with the released ones, by metadata if it is there, else by text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.course.assignment import Assignment, squeezed
from lmcourse.support.notebook_file import Cell


@dataclass(frozen=True)
class Placed:
    cell: Cell  # of the course's prose, only the lines that the student added
    home: int | None  # the released cell that it is a copy of, edited or not
    after: int  # the last released cell before it, or its home
    is_own: bool  # whether the student wrote any of it


def place_cells(cells: Sequence[Cell], assignment: Assignment) -> list[Placed]:
    placed, after = [], -1
    for cell in cells:
        homes = assignment.home_by_mark
        home = homes.get(cell.grade_id, homes.get(cell.id))
        same_text = assignment.homes_by_text.get(squeezed(cell.source), [])
        if same_text and home not in same_text and not _is_answer(home, assignment):
            home = next((index for index in same_text if index > after), same_text[0])
        is_own = home not in same_text and bool(cell.source.strip())
        if cell.kind != "code" and cell.is_as_released and not _is_answer(home, assignment):
            is_own = False  # prose of another edition
        if is_own and cell.kind != "code" and not _is_answer(home, assignment):
            cell, home = _added_prose(cell, home, assignment)
            is_own = bool(cell.source.strip())
        after = after if home is None else home
        placed.append(Placed(cell, home, after, is_own))
    return placed


def _is_answer(home: int | None, assignment: Assignment) -> bool:
    return home is not None and assignment.released[home].is_answer


def _added_prose(cell: Cell, home: int | None, assignment: Assignment) -> tuple[Cell, int | None]:
    lines = cell.source.split("\n")
    homes = [assignment.home_by_line.get(squeezed(line)) for line in lines]
    # A short line, such as "$$", says little about where it is from.
    votes = Counter(at for at, line in zip(homes, lines) if at is not None and len(line) > 30)
    if home is None and votes.total() >= 2:
        home = votes.most_common(1)[0][0]
    if home is None:
        return cell, None
    added = [line for at, line in zip(homes, lines) if at is None or not line.strip()]
    return replace(cell, source="\n".join(added).strip()), home
