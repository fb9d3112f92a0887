"""A student's work as a marker needs it: what else is in it, and what had to be repaired."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from autograder.course.assignment import Assignment
from autograder.course.limits import Limits
from autograder.grading.intake.files import Candidate
from lmcourse.answers.layout import squeezed
from lmcourse.answers.magics import has_ipython_lines
from lmcourse.answers.placing import Placed
from lmcourse.answers.work import Work
from lmcourse.support.notebook_file import Cell, mentioned_exercises

_REMARK = re.compile(r"#.*|\"{3}[^\"]*|'{3}[^']*")
_MIN_PROSE = 12  # words


class SubmittedWork(Work):
    def __init__(self, candidate: Candidate, assignment: Assignment, limits: Limits) -> None:
        super().__init__(candidate.cells, assignment, limits.bytes_of("code"))
        self.candidate = candidate
        self.assignment = assignment
        self._limit = limits.size_limit("code")

    @cached_property
    def extras(self) -> list[Placed]:
        """The student's own cells that are not shown as answers."""
        shown = {at for _, positions in self._found.values() for at in positions}
        own = ((at, p) for at, p in enumerate(self.placed) if not p.is_earlier)
        return [placed for at, placed in own if placed.is_own and at not in shown]

    @cached_property
    def is_other_edition(self) -> bool:
        return self.candidate.edition not in ("", self.assignment.edition)

    @cached_property
    def not_asked(self) -> list[str]:
        """The answers of which a notebook of another edition has no trace."""
        named = mentioned_exercises(self.candidate.cells)
        return [
            cell.grade_id
            for source_index, cell in enumerate(self.assignment.released)
            if self.is_other_edition and cell.is_answer
            if not (self._copies(source_index) or cell.grade_id in named)
        ]

    def may_be_answered(self, source_index: int) -> bool:
        """Whether a marker must look. A written answer may be in any cell of the student's own."""
        return source_index in self.answers or any(
            extra.cell.kind != "code"
            or extra.after in (source_index - 1, source_index)
            or _has_prose(extra.cell)
            for extra in self.extras
            # A locked cell of another edition differs from today's by no doing of the student.
            if not (self.is_other_edition and extra.cell.is_test)
        )

    def essence(self) -> tuple[object, ...]:
        """Equal for two files that would be graded and marked alike."""
        programs = [
            self.code.program(e.names, self.checked_at(e)) for e in self.assignment.exercises
        ]
        code = [
            frozenset(_without_layout(s.text) for s in program.snippets) for program in programs
        ]
        cells = self.assignment.cells
        prose = [squeezed(c.source) for at, c in self.answers.items() if cells[at].kind != "code"]
        return *code, *prose

    def repairs(self) -> list[str]:
        repairs = [*self.candidate.repairs, *self._answer_repairs()]
        if self._too_long:
            repairs.append(f"Left out {len(self._too_long)} cell(s), to stay within {self._limit}.")
        if any(p.is_own and has_ipython_lines(p.cell.source) for p in self.placed):
            repairs.append("Left out shell commands, and magics that no answer needs.")
        return repairs if self.candidate.is_script else [*repairs, *self._notebook_repairs()]

    def _answer_repairs(self) -> Iterator[str]:
        has_marks = any(placed.cell.grade_id for placed in self.placed)
        for source_index, (_, positions) in self._found.items():
            name = self.assignment.cells[source_index].grade_id
            released = self.assignment.released[source_index]
            where = [self.placed[at] for at in positions]
            if any(placed.cell.kind != released.kind for placed in where):
                yield f"Read the answer to `{name}` from a {where[0].cell.kind} cell."
            elif has_marks and not any(placed.source_index == source_index for placed in where):
                yield f"Took the answer to `{name}` from another cell."
        for exercise in self.assignment.exercises:
            checked_at = self.checked_at(exercise)
            if exercise.answer is None or exercise.answer not in self._found:
                continue
            if self.code.uses_later_cells(exercise.names, checked_at):
                name = self.assignment.cells[exercise.answer].grade_id
                yield f"Took code that `{name}` needs from a later cell."

    def _notebook_repairs(self) -> Iterator[str]:
        released = self.assignment.released
        marked = [source_index for source_index, cell in enumerate(released) if cell.grade_id]
        if not any(placed.cell.grade_id for placed in self.placed):
            yield "The cells had lost their metadata, and were matched by their text."
        if lacking := ", ".join(f"`{name}`" for name in self.not_asked):
            yield f"The notebook is of another edition. It lacks {lacking}."
        for source_index in marked:
            copies = [self.placed[at] for at in self._copies(source_index)]
            name = released[source_index].grade_id
            if len(copies) > 1:
                yield f"The cell `{name}` was there {len(copies)} times."
            if released[source_index].is_answer or self.is_other_edition:
                continue
            if not copies:
                yield f"Put back the cell `{name}`."
            elif any(
                copy.is_own or copy.cell.tags != released[source_index].tags for copy in copies
            ):
                yield f"Restored the cell `{name}`, which had been changed."
        order = [
            self._copies(source_index)[0] for source_index in marked if self._copies(source_index)
        ]
        if order != sorted(order) and not self.is_other_edition:
            yield "Put the cells back in order."


def _has_prose(cell: Cell) -> bool:
    """Whether a code cell's comments and long strings could hold a written answer."""
    return len(" ".join(_REMARK.findall(cell.source[:100_000])).split()) >= _MIN_PROSE


def _without_layout(code: str) -> str:
    with suppress(SyntaxError, RecursionError, MemoryError, ValueError):
        return ast.dump(ast.parse(code))
    return code
