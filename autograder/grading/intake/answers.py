"""A student's work in one notebook: the code that can be run, and the text of each answer."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from autograder.course.assignment import Assignment, Exercise, squeezed
from autograder.course.limits import Limits
from autograder.course.statements import Statement, has_ipython_lines, split_statements
from autograder.grading.intake.files import Candidate
from autograder.grading.intake.placing import Placed, place_cells
from autograder.grading.intake.slicing import Code
from lmcourse.support.notebook_file import TEXT_STUB, Cell, mentioned_exercises

_SETUP = -1  # the course's own set-up runs before any cell of the student's
_FENCED = re.compile(r"^```[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)
_REMARK = re.compile(r"#.*|\"{3}[^\"]*|'{3}[^']*")
_MIN_PROSE = 12  # words
_WRITEFILE = re.compile(r"\s*%%writefile\s+(\w[\w.-]*)[ \t]*\n")


class Work:
    def __init__(self, candidate: Candidate, assignment: Assignment, limits: Limits) -> None:
        self.candidate, self.assignment = candidate, assignment
        self.placed = place_cells(candidate.cells, assignment)
        self._too_long = self._over_the_limit(limits.bytes_of("code"))
        self._limit = limits.size_limit("code")
        self.code = Code(self._statements(), assignment.answer_cells)

    def checked_at(self, exercise: Exercise) -> int:
        """The position at which the student's own `check` of an exercise ran."""
        own = [at for at in self._copies(exercise.answer) if self.placed[at].is_own]
        tests = [at for test in exercise.tests[:1] for at in self._copies(test)]
        return max(own + tests[:1], default=len(self.placed))

    @cached_property
    def answers(self) -> dict[int, Cell]:
        """What to show in each answer cell. A blank one is absent."""
        return {source_index: cell for source_index, (cell, _) in self._found.items()}

    @cached_property
    def extras(self) -> list[Placed]:
        """The student's own cells that are not shown as answers."""
        shown = {at for _, positions in self._found.values() for at in positions}
        own = ((at, p) for at, p in enumerate(self.placed) if not p.cell.is_as_released)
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

    @cached_property
    def written_files(self) -> dict[str, bytes]:
        matches = (_WRITEFILE.match(placed.cell.source) for placed in self.placed)
        return {match[1]: match.string[match.end() :].encode() for match in matches if match}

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
            repairs.append("Left out IPython magics and shell commands.")
        return repairs if self.candidate.is_script else [*repairs, *self._notebook_repairs()]

    def _copies(self, source_index: int | None) -> list[int]:
        return self._positions_by_index.get(source_index, []) if source_index is not None else []

    @cached_property
    def _positions_by_index(self) -> dict[int | None, list[int]]:
        positions: dict[int | None, list[int]] = {}
        for at, placed in enumerate(self.placed):
            positions.setdefault(placed.source_index, []).append(at)
        return positions

    def _over_the_limit(self, room: int) -> set[int]:
        """The longest cells, until the rest fit."""
        sizes = {at: len(p.cell.source) for at, p in enumerate(self.placed) if p.is_own}
        left_out = set()
        for at in sorted(sizes, key=sizes.__getitem__):
            room -= sizes[at]
            if room < 0 and self.placed[at].cell.kind == "code":
                left_out.add(at)
        return left_out

    def _statements(self) -> list[tuple[int, Statement]]:
        known = self.assignment.statements
        found = [
            (_SETUP, statement)
            for source_index in self.assignment.setup
            for statement in known[source_index]
        ]
        for at, placed in enumerate(self.placed):
            if placed.is_own and placed.cell.kind == "code" and at not in self._too_long:
                found += [(at, statement) for statement in split_statements(placed.cell.source)]
            elif not placed.is_own and placed.source_index in known:
                # Of a demo, an answer may well use an import or a function.
                is_demo = self.assignment.released[placed.source_index].is_demo
                useful = (s for s in known[placed.source_index] if not is_demo or s.kind != "other")
                found += [(at, statement) for statement in useful]
        defined = {name for _, s in found if s.kind != "stub" for name in s.binds}
        found += self._code_in_prose(self.assignment.answer_cells.keys() - defined)
        return sorted(found, key=lambda pair: pair[0])

    def _code_in_prose(self, missing: set[str]) -> Iterator[tuple[int, Statement]]:
        for at, placed in enumerate(self.placed):
            text = placed.cell.source[:100_000]
            if missing and placed.is_own and placed.cell.kind != "code":
                defined = set(re.findall(r"^[ \t]*(?:def|class) (\w+)", text, re.MULTILINE))
                if defined & missing:
                    blocks = _FENCED.findall(text) or [text]
                    statements = (s for block in blocks for s in split_statements(block))
                    answered = self.assignment.answer_cells.keys() - missing
                    yield from ((at, s) for s in statements if not s.binds & answered)

    @cached_property
    def _definitions(self) -> dict[int, tuple[int, Statement]]:
        """For each code answer that is not blank, the statement that counts and its position."""
        found: dict[int, tuple[int, Statement]] = {}
        for exercise in self.assignment.exercises:
            for name in exercise.names:
                definition = self.code.definition(name, self.checked_at(exercise))
                is_own = definition and definition[0] >= 0 and self.placed[definition[0]].is_own
                if definition and is_own and definition[1].kind != "stub":
                    found.setdefault(self.assignment.answer_cells[name], definition)
        return found

    @cached_property
    def _found(self) -> dict[int, tuple[Cell, list[int]]]:
        """Each answer, and the positions of the cells that it shows whole."""
        found = {}
        sharing = Counter(at for at, _ in self._definitions.values())
        for source_index, released in enumerate(self.assignment.released):
            if source_index in self._definitions:
                at, statement = self._definitions[source_index]
                alone = sharing[at] == 1
                found[source_index] = (
                    (self.placed[at].cell, [at]) if alone else (Cell("code", statement.text), [])
                )
            elif released.is_answer and (positions := self._written(source_index)):
                cells = [self.placed[at].cell for at in positions]
                text = "\n\n".join(dict.fromkeys(cell.source for cell in cells))
                attachments = {k: v for cell in cells for k, v in cell.attachments.items()}
                found[source_index] = (
                    replace(cells[0], source=text, attachments=attachments),
                    positions,
                )
        return found

    def _written(self, source_index: int) -> list[int]:
        """The student's text in an answer cell, or else in cells just above or below it."""
        defining = {at for at, _ in self._definitions.values()}
        filled = [
            at
            for at, placed in enumerate(self.placed)
            if placed.is_own
            and placed.after in (source_index - 1, source_index)
            and at not in defining
            if placed.cell.source.replace(TEXT_STUB, "").strip()
        ]
        inside = [at for at in filled if self.placed[at].source_index == source_index]
        if inside or self.assignment.released[source_index].kind == "code":
            return inside
        return [at for at in filled if self.placed[at].cell.kind != "code"]

    def _answer_repairs(self) -> Iterator[str]:
        has_marks = any(placed.cell.grade_id for placed in self.placed)
        for source_index, (_, positions) in self._found.items():
            name, released = (
                self.assignment.cells[source_index].grade_id,
                self.assignment.released[source_index],
            )
            where = [self.placed[at] for at in positions]
            if any(placed.cell.kind != released.kind for placed in where):
                yield f"Read the answer to `{name}` from a {where[0].cell.kind} cell."
            elif has_marks and not any(placed.source_index == source_index for placed in where):
                yield f"Took the answer to `{name}` from another cell."
        for exercise in self.assignment.exercises:
            checked_at = self.checked_at(exercise)
            program = self.code.program(exercise.names, checked_at)
            if exercise.answer in self._found and self.code.uses_later_cells(program, checked_at):
                name = self.assignment.cells[exercise.answer].grade_id
                yield f"Took code that `{name}` needs from a later cell."

    def _notebook_repairs(self) -> Iterator[str]:
        released = self.assignment.released
        marked = [source_index for source_index, cell in enumerate(released) if cell.grade_id]
        if not any(placed.cell.grade_id for placed in self.placed):
            yield "The cells had lost their metadata, and were matched by their text."
        if self.is_other_edition:
            lacking = ", ".join(f"`{name}`" for name in self.not_asked)
            yield "The notebook is of another edition." + (
                f" It lacks {lacking}." if lacking else ""
            )
        for source_index in marked:
            copies, name = (
                [self.placed[at] for at in self._copies(source_index)],
                released[source_index].grade_id,
            )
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
