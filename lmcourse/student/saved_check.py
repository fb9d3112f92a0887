"""`lmcourse check`: the visible tests, on a saved notebook, in a new kernel."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from lmcourse.exercises.registry import chapters, contracts_of
from lmcourse.support.locations import NOTEBOOKS
from lmcourse.support.notebook_file import (
    TEXT_STUB,
    Cell,
    cells_of,
    mentioned_exercises,
    read_notebook,
)

CELL_SECONDS = 30

_TEST = """\
from lmcourse.exercises.checking import visible_report as _report
(lambda report: (report.state, str(report)))(_report({id!r}, {id}))"""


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
    cells = cells_of(read_notebook(path))
    chapter = _chapter_of(cells, path.name)
    released = NOTEBOOKS / f"{chapter}.ipynb"  # which a handout of other chapters lacks
    original = cells_of(read_notebook(released)) if released.exists() else cells
    exercises = [contract.id for contract in contracts_of(chapter)]
    # The notebook's own test cells may have been edited or deleted, so ours run in their place.
    skipped = {cell.source for cell in original if cell.is_demo or cell.is_test}
    code = [
        cell.source
        for cell in cells
        if cell.kind == "code" and not (cell.is_demo or cell.is_test or cell.source in skipped)
    ]
    outputs = _run([*code, *(_TEST.format(id=name) for name in exercises)], path.parent)
    troubles = [
        f"! The cell that starts `{source.strip().splitlines()[0][:60]}` stopped with {error}"
        for source, cell_outputs in zip(code, outputs)
        if (error := _error(cell_outputs))
    ]
    verdicts = {name: _verdict(name, out) for name, out in zip(exercises, outputs[len(code) :])}
    return Summary(verdicts, _unwritten(cells, original), troubles)


def _chapter_of(cells: Sequence[Cell], name: str) -> str:
    """Know a notebook by the exercises that it mentions, whatever the file is called."""
    mentioned = mentioned_exercises(cells)
    shares = {
        chapter: sum(contract.id in mentioned for contract in contracts_of(chapter))
        for chapter in chapters()
    }
    if not any(shares.values()):
        raise ValueError(f"{name} holds none of the course's exercises. Is it the right file?")
    return max(shares, key=shares.__getitem__)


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
