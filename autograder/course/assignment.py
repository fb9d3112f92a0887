"""An assignment as the grader sees it: the course's source notebook, and what students got."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.releasing import as_graded, released_version
from autograder.course.statements import Statement, split_statements
from lmcourse.support.notebook_file import Cell, cells_of, edition_of, read_notebook

_HEADING = re.compile(r"^(#+) (.*)", re.MULTILINE)
_ASKS_FOR = re.compile(r"""\b(?:check|hidden\.compare|hidden\.random_cases)\(\s*["'](\w+)""")
_USES_GRADER = re.compile(r"(?m)^\s*(from|import) autograder\b|\bhidden\.compare\(")
_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
# As in "Back off (optional, 2 points)" and "7. Optional: subwords", but not "Optional arguments".
_CALLED_OPTIONAL = re.compile(
    r"(?i)[(,] ?optional[,)]|\boptional(:| exercise| question| section| part|$)"
)


@dataclass(frozen=True)
class Exercise:
    """An answer cell and its tests, as positions in the source."""

    answer: int | None
    names: tuple[str, ...]  # what the tests take from the student
    tests: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    notebook: dict[str, Any]  # the source, as `as_graded` gives it
    released: tuple[Cell, ...]  # the same cells without solutions and hidden tests

    @cached_property
    def cells(self) -> list[Cell]:
        return cells_of(self.notebook)

    @cached_property
    def edition(self) -> str:
        return edition_of(self.released)

    @cached_property
    def graded(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if cell.points is not None]

    @cached_property
    def setup(self) -> list[int]:
        """The code that answers and tests may rely on."""
        return [
            index
            for index, cell in enumerate(self.cells)
            if cell.kind == "code" and cell.points is None and not (cell.is_demo or cell.is_answer)
        ]

    @cached_property
    def statements(self) -> dict[int, list[Statement]]:
        """Those of each released code cell."""
        cells = enumerate(self.released)
        return {
            index: split_statements(cell.source) for index, cell in cells if cell.kind == "code"
        }

    @cached_property
    def answer_cells(self) -> dict[str, int]:
        """Each name that students define and a test uses, with the cell that is meant for it."""
        tested = {name for index in self._tests for name in self._used_by(index)}
        return {
            name: index
            for index, cell in enumerate(self.cells)
            if cell.is_answer and cell.kind == "code"
            for statement in split_statements(cell.source)
            for name in sorted(statement.binds & tested)
            if statement.kind != "import"
        }

    @cached_property
    def checked(self) -> dict[str, str]:
        """Each exercise whose contract a test asks for, with the first such cell's grade id."""
        tests = [self.cells[index] for index in reversed(self._tests)]
        return {id: cell.grade_id for cell in tests for id in _ASKS_FOR.findall(cell.source)}

    @cached_property
    def exercises(self) -> list[Exercise]:
        groups: dict[int | None, tuple[set[str], list[int]]] = {}
        for index in self._tests:
            used = self._used_by(index)
            names = {name for name, at in self.answer_cells.items() if name in used and at < index}
            answer = max((self.answer_cells[name] for name in names), default=None)
            group = groups.setdefault(answer, (set(), []))
            group[0].update(names)
            group[1].append(index)
        return [
            Exercise(answer, tuple(sorted(names)), tuple(tests))
            for answer, (names, tests) in groups.items()
        ]

    @cached_property
    def answer_of(self) -> dict[int, int]:
        """For each graded cell, the answer that earns its points. A written one earns its own."""
        tested = {test: e.answer for e in self.exercises for test in e.tests}
        return {
            source_index: source_index if (at := tested.get(source_index)) is None else at
            for source_index in self.graded
        }

    @cached_property
    def marked_for(self) -> dict[int, int]:
        """For each cell that takes a mark or a comment, the answer that this is about."""
        answers = {
            source_index: source_index
            for source_index, cell in enumerate(self.cells)
            if cell.is_answer
        }
        return answers | self.answer_of

    @cached_property
    def optional(self) -> set[str]:
        """The graded cells whose answers stand under a heading that calls them optional."""
        open_headings: dict[int, bool] = {}  # by level
        is_optional = []
        for cell in self.released:
            prose = _FENCED.sub("", cell.source) if cell.kind == "markdown" else ""
            for marks, title in _HEADING.findall(prose):
                open_headings = {n: said for n, said in open_headings.items() if n < len(marks)}
                open_headings[len(marks)] = _CALLED_OPTIONAL.search(title) is not None
            is_optional.append(any(open_headings.values()))
        found = [
            source_index
            for source_index in self.graded
            if is_optional[self.answer_of[source_index]]
        ]
        # Where everything is optional, there is nothing else for the points to be out of.
        return {self.cells[source_index].grade_id for source_index in found if found != self.graded}

    @property
    def max_score(self) -> float:
        required = (cell for cell in self.cells if cell.grade_id not in self.optional)
        return round(sum(cell.points or 0 for cell in required), 6)

    @property
    def max_tested_score(self) -> float:
        required = (cell for cell in self.cells if cell.grade_id not in self.optional)
        return round(sum(cell.points or 0 for cell in required if cell.is_test), 6)

    @cached_property
    def index_by_id(self) -> dict[str, int]:
        """The position of each cell, by its grade id and by its cell id."""
        marks = (
            (mark, i) for i, cell in enumerate(self.cells) for mark in (cell.id, cell.grade_id)
        )
        return {mark: index for mark, index in marks if mark}

    @cached_property
    def indices_by_text(self) -> dict[str, list[int]]:
        source_indices: dict[str, list[int]] = {}
        for index, cell in enumerate(self.released):
            source_indices.setdefault(squeezed(cell.source), []).append(index)
        return source_indices

    @cached_property
    def index_by_line(self) -> dict[str, int]:
        """The position of the prose that holds each line."""
        return {
            squeezed(line): index
            for index, cell in enumerate(self.released)
            if cell.kind != "code" and not cell.is_answer
            for line in cell.source.split("\n")
        }

    def refuse_unmarked_hidden_tests(self) -> None:
        """Before students get it."""
        for cell in (cell for cell in self.released if cell.kind == "code"):
            has_code = re.search(r"(?m)^\s*[^#\s]", cell.source)
            if _USES_GRADER.search(cell.source) or (cell.grade_id.endswith("hidden") and has_code):
                raise ValueError(
                    f"Students would see the tests in {cell.label}. Put them between the lines "
                    "`### BEGIN HIDDEN TESTS` and `### END HIDDEN TESTS`."
                )

    def is_hidden(self, test: int) -> bool:
        """Whether any of a test cell is kept from students."""
        return self.cells[test].source.strip() != self.released[test].source.strip()

    @property
    def _tests(self) -> list[int]:
        return [i for i, cell in enumerate(self.cells) if cell.is_test and cell.kind == "code"]

    def _used_by(self, index: int) -> set[str]:
        return {name for part in split_statements(self.cells[index].source) for name in part.uses}


def squeezed(text: str) -> str:
    return " ".join(text.split())


def load_assignment(path: Path, config: Any) -> Assignment:
    source = as_graded(read_notebook(path))
    return Assignment(path.stem, source, tuple(cells_of(released_version(source, config, path))))
