"""A notebook as it was handed out: its set-up, its answer cells and their tests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from lmcourse.answers.statements import Statement, split_statements
from lmcourse.support.notebook_file import Cell, id_from_text

_HEADING = re.compile(r"^(#+) (.*)", re.MULTILINE)
_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
# As in "Back off (optional, 2 points)" and "7. Optional: subwords", but not "Optional arguments".
_CALLED_OPTIONAL = re.compile(
    r"(?i)[(,] ?optional[,)]|\boptional(:| exercise| question| section| part|$)"
)

_statements_of = lru_cache(maxsize=256)(split_statements)  # each cell is asked for several times


@dataclass(frozen=True)
class Exercise:
    """An answer cell and its tests, as positions in the source."""

    answer: int | None
    names: tuple[str, ...]  # what the tests take from the student
    tests: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Layout:
    released: tuple[Cell, ...]  # without solutions and hidden tests
    earlier: frozenset[str] = field(default=frozenset(), kw_only=True)  # see `text_digests`

    @cached_property
    def cells(self) -> Sequence[Cell]:
        """The same cells, as full as they are known."""
        return self.released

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
        return {index: _statements_of(cell.source) for index, cell in cells if cell.kind == "code"}

    @cached_property
    def answer_cells(self) -> dict[str, int]:
        """Each name that students define and a test uses, with the cell that is meant for it."""
        tested = {name for index in self._tests for name in self._used_by(index)}
        found: dict[str, int] = {}
        for index, cell in enumerate(self.cells):
            if cell.is_answer and cell.kind == "code":
                defining = (s for s in _statements_of(cell.source) if s.kind != "import")
                names = tested & {name for statement in defining for name in statement.binds}
                found |= dict.fromkeys(sorted(names or tested & {cell.grade_id}), index)
        return found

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

    def visible_tests(self, answer: int | None) -> list[int]:
        """A hidden test's cell is left with no statement."""
        tests = (at for each in self.exercises if each.answer == answer for at in each.tests)
        return [at for at in tests if self.statements[at]]

    def had_cell(self, cell: Cell, answer_id: str = "") -> bool:
        """Whether an edition that went out had it. An answer's stub counts only in its own cell."""
        return _digest(answer_id, cell.source) in self.earlier

    def had_line(self, line: str) -> bool:
        return _digest("", line) in self.earlier

    @property
    def _tests(self) -> list[int]:
        return [i for i, cell in enumerate(self.cells) if cell.is_test and cell.kind == "code"]

    def _used_by(self, index: int) -> set[str]:
        return {name for part in _statements_of(self.cells[index].source) for name in part.uses}


def text_digests(released: Sequence[Cell]) -> set[str]:
    """Of each cell and each line of prose, by which this edition's text is known in a later one."""
    prose = (cell for cell in released if cell.kind != "code" and not cell.is_answer)
    lines = {_digest("", line) for cell in prose for line in cell.source.split("\n")}
    return lines | {_digest(c.grade_id if c.is_answer else "", c.source) for c in released}


def _digest(answer_id: str, text: str) -> str:
    return id_from_text(answer_id + squeezed(text))


def squeezed(text: str) -> str:
    return " ".join(text.split())
