"""Points are stated in the graded cells alone. Each task's heading is made to repeat them."""

import re
from collections.abc import Sequence

from lmcourse.support.notebook_file import Cell

_HEADING = re.compile(r"(?m)^#+ (Exercise|Written question|.*(?= points?\) *$)).*?(?= *$)")
_STATED = re.compile(r"[\d.]+ points?(?=\)$)")


def with_points_stated(cells: Sequence[Cell]) -> list[str]:
    """The text of each cell."""
    texts = [cell.source for cell in cells]
    points = 0.0
    for at, cell in reversed(list(enumerate(cells))):
        is_prose = cell.kind == "markdown" and not cell.is_answer
        points += cell.points or 0
        if is_prose and (headings := list(_HEADING.finditer(cell.source))):
            start, end = headings[-1].span()
            texts[at] = cell.source[:start] + _stating(headings[-1][0], points) + cell.source[end:]
            points = 0
        elif is_prose and re.search(r"(?m)^##? ", cell.source):
            points = 0  # they are of a task with no heading, in another section
    return texts


def _stating(heading: str, points: float) -> str:
    words = f"{round(points, 6):g} {'point' if points == 1 else 'points'}"
    if _STATED.search(heading):
        return _STATED.sub(words, heading)
    if not points:
        return heading
    return f"{heading[:-1]}, {words})" if heading.endswith("(optional)") else f"{heading} ({words})"
