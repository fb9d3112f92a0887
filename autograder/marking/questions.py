"""A question as a marker needs it: its wording, its model answer and its rubric."""

import re
from dataclasses import dataclass
from functools import cached_property

from autograder.books.rubrics import RUBRIC_HEADING, Rubric, split_rubric
from autograder.course.assignment import Assignment
from autograder.course.outline import Part, outline
from autograder.course.releasing import without_marker_lines
from lmcourse.support.notebook_file import Cell, joined_text

_HEADING = re.compile(r"(?m)^#+ .*\n?")
_TITLE = re.compile(r"(?m)^#+ (?:Exercise|Written question) .*\n?")


@dataclass(frozen=True)
class Question:
    part: Part
    wording: str  # in Markdown, as students had it
    model_answer: str
    rubric_text: str
    is_code: bool

    @property
    def id(self) -> str:
        return self.part.id

    @cached_property
    def rubric_in_source(self) -> Rubric:
        return split_rubric(self.rubric_text)[0]

    @cached_property
    def rubric_prose(self) -> str:
        """What is no item. Only markers read it."""
        return split_rubric(self.rubric_text)[1]


def questions_of(assignment: Assignment) -> dict[str, Question]:
    """By id, in the notebook's order."""
    return {part.id: _question(assignment, part) for part in outline(assignment)}


def _question(assignment: Assignment, part: Part) -> Question:
    at = assignment.index_by_id[part.id]
    cell = assignment.cells[at]
    released = assignment.released[at]
    solution = "" if cell.is_test else without_marker_lines(_with_attachments(cell))
    wording = _wording(assignment.released[:at])
    if cell.is_task:
        wording = _with_attachments(released)
        solution = solution.removeprefix(wording.strip())
    model_answer, _, rubric = solution.partition(RUBRIC_HEADING)
    return Question(part, wording, model_answer.strip(), rubric.strip(), cell.kind == "code")


def _wording(before: tuple[Cell, ...]) -> str:
    """The prose since the question's title, or else since the last heading or graded cell."""
    prose: list[str] = []
    for cell in reversed(before):
        if cell.is_answer or cell.points is not None:
            break
        if cell.kind == "markdown":
            prose.insert(0, _with_attachments(cell))
    text = "\n\n".join(prose)
    heading = _TITLE if _TITLE.search(text) else _HEADING
    return heading.split(text)[-1].strip()


def _with_attachments(cell: Cell) -> str:
    text = cell.source
    for name, bundle in cell.attachments.items():
        for kind, data in bundle.items():
            encoded = "".join(joined_text(data).split())
            text = text.replace(f"attachment:{name}", f"data:{kind};base64,{encoded}")
    return text
