"""A chapter as students are given it. Nothing else of a course reaches its site."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from autograder.authoring.recorded_checks import recording_of
from autograder.course.folders import Course
from autograder.course.releasing import notebook_bytes
from lmcourse.answers.layout import Layout
from lmcourse.answers.statements import Statement
from lmcourse.exercises.contract_files import ContractFile, files_in
from lmcourse.exercises.recordings import SUFFIX
from lmcourse.exercises.registry import points_in
from lmcourse.support.locations import CHAPTERS, NOTEBOOKS
from lmcourse.support.notebook_file import Cell, cells_of, parse_notebook
from lmcourse.support.torch_use import needs_torch

PURE_PYTHON = ("ipywidgets", "traitlets", "comm", "tqdm", "platformdirs", "charset_normalizer")

_IN_A_BROWSER = {*sys.stdlib_module_names, *PURE_PYTHON, "numpy", "lmcourse"}
# The networks need torch, and a project's entry needs a process of its own.
_OUR_HEAVY_PARTS = re.compile(r"\blmcourse(?:\.| import )(neural|project)\b")


@dataclass(frozen=True, eq=False)
class Chapter:
    name: str
    notebook: bytes
    files: Mapping[str, bytes]  # those that lie beside it
    contracts: Mapping[str, ContractFile]  # of the whole course, to be recorded and never shown

    @cached_property
    def cells(self) -> list[Cell]:
        return cells_of(parse_notebook(self.notebook.decode(), self.name))

    @cached_property
    def layout(self) -> Layout:
        return Layout(tuple(self.cells))

    @property
    def title(self) -> str:
        heading = re.match(r"\s*# (.*)", self.cells[0].source) if self.cells else None
        return heading[1].strip() if heading else self.name

    @cached_property
    def is_answerable(self) -> bool:
        """Whether its answers can be checked in a browser. None needs to draw a figure."""
        code = (s for at, s in self.layout.statements.items() if not self.cells[at].is_demo)
        lacking = self.lacking_for(chain.from_iterable(code)) - {"matplotlib"}
        contracts = (self.contracts[id].text for id in self._exercises)
        return not (lacking or any(map(needs_torch, contracts)))

    def lacking_for(self, statements: Iterable[Statement]) -> set[str]:
        """What these import, and a browser does not have."""
        given = {name.partition("/")[0].removesuffix(".py") for name in self.files}
        imported = set()
        for statement in statements:
            imported |= {module.partition(".")[0] for module in statement.imports}
            imported.update(_OUR_HEAVY_PARTS.findall(statement.text))
        return imported - _IN_A_BROWSER - given

    @cached_property
    def work_folder(self) -> dict[str, bytes]:
        """What its code finds beside it, with what `check` and `yours` need."""
        checks = recording_of(self.contracts, points_in(self.cells), self._exercises)
        return {**self.files, f"{self.name}{SUFFIX}": checks}

    @cached_property
    def _exercises(self) -> set[str]:
        code = "\n".join(cell.source for cell in self.cells if cell.kind == "code")
        named = re.findall(r"""\bcheck\(\s*["'](\w+)|\b(\w+)=\2\b""", code)
        return {"".join(name) for name in named} & self.contracts.keys()


def our_chapters() -> list[Chapter]:
    contracts = {exercise: file for file in files_in(CHAPTERS) for exercise in file.ids}
    paths = sorted(NOTEBOOKS.glob("*.ipynb"))
    return [Chapter(path.stem, path.read_bytes(), {}, contracts) for path in paths]


def chapters_of(course: Course, names: Sequence[str]) -> list[Chapter]:
    return [
        Chapter(
            name, notebook_bytes(course.hand_out(name)), course.files_given(name), course.contracts
        )
        for name in names
    ]
