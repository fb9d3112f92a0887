"""A notebook with no kernel. Each request starts afresh from the answers on the page."""

import ast
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from html import escape
from types import ModuleType
from typing import Any

from lmcourse.answers.layout import Layout
from lmcourse.answers.slicing import Entry
from lmcourse.answers.work import Work
from lmcourse.exercises.asserts import report_on_cell
from lmcourse.exercises.checking import visible_report
from lmcourse.exercises.fresh_python import STATEMENT_SECONDS
from lmcourse.exercises.loading import run_snippet
from lmcourse.exercises.report import Report
from lmcourse.exercises.running import CappedText
from lmcourse.exercises.watchdog import CallLimits, Watchdog
from lmcourse.support.notebook_file import Cell

Answers = Mapping[str, str]  # the text of each answer cell, by its grade id

_MOST_PRINTED = 5000


@dataclass
class Run:
    """What some statements left behind. Only one cell's printing and results are kept."""

    names: dict[str, Any]
    printed: CappedText = field(default_factory=lambda: CappedText(_MOST_PRINTED))
    shown: list[Any] = field(default_factory=list)
    troubles: list[tuple[Entry, str]] = field(default_factory=list)


class Session:
    def __init__(self, cells: Sequence[Cell], on_statement: Callable[[str], Any] = str) -> None:
        self.layout = Layout(tuple(cells))
        self._on_statement = on_statement

    def check(self, grade_id: str, answers: Answers) -> dict[str, str]:
        """Run an answer cell after those above it, and then its visible tests."""
        at = self.layout.index_by_id[grade_id]
        tests = self.layout.visible_tests(at)
        work = self._work(answers)
        run = self._run(self._needed_by_check(work, at, tests), at, {})
        wanted = [name for name, index in self.layout.answer_cells.items() if index == at]
        own = [trouble for entry, trouble in run.troubles if entry.position == at]
        lacking = [name for name in wanted if name not in run.names]
        if lacking and not own:
            own = [f"It does not define `{lacking[0]}`. Keep that name as it was given."]
        reports = [Report(grade_id, "failed", "your cell fails", 0, 1, notes=own)] if own else []
        earlier = self._earlier_troubles(run, work.code.needed(wanted, at), at)
        for test in [] if lacking else tests:
            report = report_on_cell(grade_id, self.layout.released[test].source, run.names)
            reports.append(report or replace(report, notes=[*report.notes, *earlier]))
        states = [report.state for report in reports]
        return {
            "state": states[-1] if len(set(states)) == 1 else "failed" if states else "",
            "html": _printed(run) + "".join(report._repr_html_() for report in reports),
        }

    def needed_by_demo(self, at: int, answers: Answers) -> list[Entry]:
        work = self._work(answers)
        own = [entry for entry in work.code.entries if entry.position == at]
        needed = work.code.needed(sorted(_free_names(own)), at - 1)
        return [*_in_order(work, {e for e in needed if e.position < at}), *own]

    def demo(self, at: int, answers: Answers) -> Run:
        """Run a cell of ours, after only those statements above it that it needs."""
        unanswered = dict.fromkeys(self.layout.answer_cells)  # for `yours`, if a cell is broken
        run = self._run(self.needed_by_demo(at, answers), at, unanswered)
        for entry, trouble in run.troubles:
            if entry.origin != "own":
                raise RuntimeError(trouble)
        return run

    def _needed_by_check(self, work: Work, at: int, tests: Sequence[int]) -> list[Entry]:
        """The set-up and the answers so far. Of a demo, only what one of them uses."""
        end = max([at, *tests])
        own = [entry for entry in work.code.entries if entry.position == at]
        tested = {name for test in tests for s in self.layout.statements[test] for name in s.uses}
        needed = set(work.code.needed(sorted(tested | _free_names(own)), end))
        so_far = enumerate(self.layout.released[: end + 1])
        whole = {position for position, cell in so_far if not (cell.is_demo or cell.is_test)}
        return _in_order(work, needed | {e for e in work.code.entries if e.position in whole})

    def _earlier_troubles(self, run: Run, relied_on: Sequence[Entry], at: int) -> list[str]:
        """A notebook would have shown these under their own cells."""
        return [
            f"In `{self.layout.released[entry.position].grade_id or 'a cell above'}`: {trouble}"
            for entry, trouble in run.troubles
            if entry.position != at and entry in relied_on
        ]

    def _work(self, answers: Answers) -> Work:
        cells = [
            replace(cell, source=answers.get(cell.grade_id, cell.source))
            if cell.is_answer
            else cell
            for cell in self.layout.released
        ]
        return Work(cells, self.layout)

    def _run(self, entries: Sequence[Entry], watched: int, given: Mapping[str, Any]) -> Run:
        main = sys.modules["__main__"] = ModuleType("__main__")
        run = Run(vars(main))
        run.names.update(given)
        unseen = Run(run.names)
        for entry in entries:
            kept = run if entry.position == watched else unseen
            self._on_statement(entry.statement.text)
            run.names.update(check=visible_report, display=kept.shown.append)
            with _writing_to(kept):
                if trouble := _trouble_with(entry, run.names):
                    run.troubles.append((entry, trouble))
        run.names["check"] = visible_report
        return run


def _in_order(work: Work, entries: set[Entry]) -> list[Entry]:
    """Each once: `Work` also lists the set-up's statements before all the cells."""
    set_up = {entry.statement for entry in entries if entry.position < 0}
    in_cells = (entry for entry in work.code.entries if entry.position >= 0)
    return [entry for entry in in_cells if entry in entries or entry.statement in set_up]


def _free_names(entries: Sequence[Entry]) -> set[str]:
    """Those that a cell uses before it has defined them."""
    bound: set[str] = set()
    free: set[str] = set()
    for entry in entries:
        if isinstance(loop := entry.statement.node, ast.For):
            bound |= {each.id for each in ast.walk(loop.target) if isinstance(each, ast.Name)}
        free |= entry.statement.uses - bound
        bound |= entry.statement.binds
    return free


def _trouble_with(entry: Entry, names: dict[str, Any]) -> str:
    statement = entry.statement
    if statement.kind == "unreadable":
        return f"This is not valid Python. {statement.error}"
    mode = "single" if isinstance(statement.node, ast.Expr) else "exec"
    if entry.origin != "own":
        failure = run_snippet(statement.snippet, names, mode)
    else:
        with Watchdog(CallLimits(STATEMENT_SECONDS)) as watchdog, watchdog.timing():
            failure = run_snippet(statement.snippet, names, mode)
    if failure is None or (failure.kind == "blank" and entry.origin == "own"):
        return ""
    if "Stopped" in failure.error_types:
        return f"It was stopped for its time or its memory, at {failure.line}"
    what = f"{failure.error_types[0]}: {failure.detail}" if failure.error_types else failure.summary
    return f"{what.rstrip(': ')}, at {failure.line}"


@contextmanager
def _writing_to(run: Run) -> Iterator[None]:
    def show(value: object) -> None:
        if value is not None:
            run.shown.append(value)

    previous, sys.displayhook = sys.displayhook, show
    try:
        with redirect_stdout(run.printed):
            yield
    finally:
        sys.displayhook = previous


def _printed(run: Run) -> str:
    results = [str(each) if isinstance(each, Report) else repr(each) for each in run.shown[-20:]]
    lines = [run.printed.getvalue().rstrip(), *(result[:_MOST_PRINTED] for result in results)]
    text = "\n".join(filter(None, lines))
    return f'<pre class="lm-printed">{escape(text)}</pre>' if text else ""
