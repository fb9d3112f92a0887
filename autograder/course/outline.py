"""An assignment as a student would list it: its exercises and written questions."""

import re
from dataclasses import dataclass

from autograder.course.assignment import Assignment

_HEADING = re.compile(r"^#+ ((?:Exercise|Written question) .*?)(?: \([^()]*\))?$", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    id: str  # the answer cell's grade id
    title: str
    cells: tuple[str, ...]  # the grade ids of those that carry its points
    is_written: bool  # and so marked by a person
    is_optional: bool = False


def outline(assignment: Assignment) -> list[Part]:
    graded: dict[int, list[int]] = {}
    for source_index in assignment.graded:
        graded.setdefault(assignment.answer_of[source_index], []).append(source_index)
    parts, start = [], 0
    for answer, source_indices in sorted(graded.items()):
        cells, id = assignment.cells, assignment.cells[answer].grade_id
        prose = "\n".join(cell.source for cell in cells[start:answer] if cell.kind == "markdown")
        title, start = [id, *_HEADING.findall(prose)][-1], answer + 1
        is_written = not any(cells[source_index].is_test for source_index in source_indices)
        graded_ids = tuple(cells[source_index].grade_id for source_index in source_indices)
        parts.append(Part(id, title, graded_ids, is_written, graded_ids[0] in assignment.optional))
    return parts
