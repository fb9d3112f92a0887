"""`lmcourse check`: the visible tests, on a saved notebook, in a new kernel."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from lmcourse.support.locations import NOTEBOOKS
from lmcourse.support.notebook_file import (
    TEXT_STUB,
    Cell,
    cells_of,
    mentioned_exercises,
    read_notebook,
    stated_edition,
)

CELL_SECONDS = 30

_LONE_CHECK = re.compile(r"""\s*check\(["'](\w+)["'], *(\w+)\)\s*""")
_CHECK = """\
from lmcourse.exercises.checking import visible_report as _report
(lambda report: (report.state, str(report)))(_report({id!r}, {answer}))"""
_ASSERTS = """\
from lmcourse.exercises.asserts import report_on_cell as _report
(lambda report: (report.state, str(report)))(_report({name!r}, {source!r}, globals()))"""


@dataclass(frozen=True)
class _Test:
    exercise: str
    cell: Cell
    code: str  # which gives the state of its report, and the text


@dataclass(frozen=True)
class Summary:
    verdicts: dict[str, tuple[str, str]]  # by exercise: the state of its report, and the text
    unwritten: list[str]
    troubles: list[str]

    @property
    def passed(self) -> bool:
        return all(state == "passed" for state, _ in self.verdicts.values())

    def text(self) -> str:
        blank = [name for name, (state, _) in self.verdicts.items() if state == "blank"]
        reports = [text for state, text in self.verdicts.values() if state != "blank"]
        passed = sum(state == "passed" for state, _ in self.verdicts.values())
        totals = [f"{passed} of {len(self.verdicts)} exercises pass their visible tests."]
        if blank:
            totals.append(f"Unanswered exercises: {', '.join(blank)}")
        if self.unwritten:
            totals.append(f"Unanswered written questions: {', '.join(self.unwritten)}")
        return "\n\n".join("\n".join(part) for part in (self.troubles, reports, totals) if part)


def check_file(path: Path) -> Summary:
    notebook = read_notebook(path)
    cells, original = cells_of(notebook), _as_handed_out(notebook)
    # The notebook's own test cells may have been edited or deleted, so those run in their place.
    if not (tests := _visible_tests(original)):
        raise ValueError(f"{path.name} holds none of the course's exercises. Is it the right file?")
    skipped = {cell.source for cell in original if cell.is_demo or cell.is_test}
    steps: list[tuple[str, str]] = []  # the exercise that each tests, if any, and its code
    for cell in (cell for cell in cells if cell.kind == "code"):
        if cell.is_demo or cell.is_test or cell.source in skipped:
            steps += [(t.exercise, t.code) for t in tests if t.cell.source == cell.source]
        else:
            steps.append(("", cell.source))
    # As in grading, an answer is tried where its test stands and at the end. The better counts.
    steps += [(test.exercise, test.code) for test in tests]
    verdicts = dict.fromkeys((test.exercise for test in tests), ("failed", ""))
    troubles = []
    for (exercise, code), outputs in zip(steps, _run([code for _, code in steps], path.parent)):
        if exercise and verdicts[exercise][0] != "passed":
            verdicts[exercise] = _verdict(exercise, outputs)
        elif not exercise and (error := _error(outputs)):
            start = code.strip().splitlines()[0][:60]
            troubles.append(f"! The cell that starts `{start}` stopped with {error}")
    return Summary(verdicts, _unwritten(cells, original), troubles)


def _as_handed_out(notebook: Mapping[str, Any]) -> list[Cell]:
    """Our copy of it, whatever the file is called. If it is of another edition, its own cells."""
    cells, edition = cells_of(notebook), stated_edition(notebook)
    copies = [read_notebook(path) for path in sorted(NOTEBOOKS.glob("*.ipynb"))]
    if any(cell.is_test for cell in cells):
        alike = [cells_of(each) for each in copies if edition and stated_edition(each) == edition]
        return alike[0] if alike else cells
    mentioned = mentioned_exercises(cells)  # an editor has dropped the metadata

    def shared(theirs: Sequence[Cell]) -> int:
        return sum(test.exercise in mentioned for test in _visible_tests(theirs))

    best = max(map(cells_of, copies), key=shared, default=[])
    return best if shared(best) else []


def _visible_tests(cells: Sequence[Cell]) -> list[_Test]:
    """Each is a call of `check`, or else the instructor's asserts."""
    tests: list[_Test] = []
    answer = ""
    for cell in cells:
        answer = cell.grade_id if cell.is_answer else answer
        if not (cell.is_test and re.search(r"(?m)^\s*[^#\s]", cell.source)):
            continue
        if checked := _LONE_CHECK.fullmatch(cell.source):
            tests.append(_Test(checked[1], cell, _CHECK.format(id=checked[1], answer=checked[2])))
        else:
            name = answer or cell.grade_id
            tests.append(_Test(name, cell, _ASSERTS.format(name=name, source=cell.source)))
        answer = ""  # a second test of it goes by its own name
    return tests


def _run(sources: Sequence[str], folder: Path) -> list[list[Any]]:
    """Each cell's outputs. If a cell kills the kernel, start again without that cell."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    fatal: dict[int, list[Any]] = {}
    while True:
        started: list[int] = []
        try:
            _client(notebook, folder, started).execute()
        except (DeadKernelError, CellTimeoutError) as error:
            timed_out = isinstance(error, CellTimeoutError)
            cause = f"no result after {CELL_SECONDS} s" if timed_out else "Python itself exiting"
            fatal[started[-1]] = [{"ename": cause, "evalue": ""}]
            notebook.cells[started[-1]].source = ""
        else:
            return [fatal.get(index, cell.outputs) for index, cell in enumerate(notebook.cells)]


def _client(notebook: Any, folder: Path, started: list[int]) -> NotebookClient:
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_SECONDS,
        allow_errors=True,
        shutdown_kernel="immediate",
        resources={"metadata": {"path": str(folder)}},
        on_cell_execute=lambda cell, cell_index: started.append(cell_index),
        extra_arguments=["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.enabled=False"],
    )
    # With no folders to search, "python3" is this very Python, and not one that the user installed.
    client.create_kernel_manager().kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    client.log.disabled = True
    return client


def _error(outputs: Sequence[Any]) -> str:
    errors = (f"{out['ename']}: {out['evalue']:.200}" for out in outputs if "ename" in out)
    return next(errors, "").removesuffix(": ")


def _verdict(exercise: str, outputs: Sequence[Any]) -> tuple[str, str]:
    for output in outputs:
        if output.get("output_type") == "execute_result":
            state, text = ast.literal_eval(output["data"]["text/plain"])
            return state, text
    return "failed", f"✗ {exercise}: could not be run ({_error(outputs)})"


def _unwritten(cells: Sequence[Cell], original: Sequence[Cell]) -> list[str]:
    written = {cell.grade_id for cell in cells if cell.source.replace(TEXT_STUB, "").strip()}
    questions = [cell.grade_id for cell in original if cell.is_answer and cell.kind == "markdown"]
    return [f"{n} ({name})" for n, name in enumerate(questions, start=1) if name not in written]
