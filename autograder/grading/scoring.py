"""Run one of the source's test cells, and turn whatever it does into a report."""

import ast
import math
import traceback
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from autograder.grading.engine.handles import AnswerFailed
from autograder.grading.engine.supervision import EngineError
from autograder.hidden import compare, score_entry
from lmcourse.exercises.checking import refusal_report, visible_report
from lmcourse.exercises.contract import ContractError
from lmcourse.exercises.report import Report, fault_report
from lmcourse.exercises.running import Failure, Outcome
from lmcourse.support.notebook_file import Cell

_FILE = "<test cell>"
_OUR_OWN = (compare.__code__, score_entry.__code__, visible_report.__code__)


class Scorer:
    def __init__(self, cell: Cell, exercise: str) -> None:
        self._source = cell.source
        self._exercise = exercise
        self._points = cell.points or 0
        self._steps: list[Any] | None = None

    def score(self, names: Mapping[str, Any]) -> Report:
        try:
            return self._report_on(self._values(dict(names)))
        except EngineError:
            raise
        except AnswerFailed as error:
            return self.failed_call(error.failure)
        except (Exception, SystemExit) as error:
            if failure := getattr(error, "failure", None):
                return self.failed_call(failure)
            frames = list(traceback.walk_tb(error.__traceback__))
            lines = [line for frame, line in frames if frame.f_code.co_filename == _FILE]
            is_ours = any(frame.f_code in _OUR_OWN for frame, _ in frames)
            if is_ours or not lines or isinstance(error, ContractError):
                return self.fault(f"{type(error).__name__}: {error}")
            # The model solution passes this test, so what differs is the answer.
            if isinstance(error, AssertionError) and (message := self._message_at(lines[-1])):
                return self._failed(message)
            kind = "" if isinstance(error, AssertionError) else f" with a {type(error).__name__}"
            return self._failed(f"The test at line {lines[-1]} of this cell failed{kind}.")

    def fault(self, cause: str) -> Report:
        return fault_report(self._exercise, self._points, ContractError(cause.rstrip(".")))

    def _message_at(self, line: int) -> str:
        """Only one that is written out: any other may quote a hidden value, or a student's."""
        for node in ast.walk(ast.parse(self._source)):
            if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
                return str(node.msg.value) if isinstance(node.msg, ast.Constant) else ""
        return ""

    def _values(self, names: dict[str, Any]) -> list[Any]:
        """The value of every top-level statement: a report counts wherever it stands."""
        if self._steps is None:
            self._steps = [_compiled(node) for node in ast.parse(self._source).body]
        if not self._steps:
            raise ContractError("the cell holds no test")
        return [eval(step, names) for step in self._steps]

    def _report_on(self, values: list[Any]) -> Report:
        if reports := [value for value in values if isinstance(value, Report)]:
            worst = min(reports, key=lambda report: (report.state != "fault", report.share))
            share = sum(report.share for report in reports) / len(reports)
            return replace(worst, share=share, max_points=self._points)
        last = values[-1]
        if last is None or isinstance(last, bool | np.bool_):
            share = float(last is None or bool(last))
        elif isinstance(last, Real) and 0 <= float(last) <= self._points:
            share = float(last) / self._points if self._points else 1
        elif isinstance(last, Real) and math.isnan(last):
            share = 0
        else:
            raise ContractError(
                f"the cell must end in an assert, or in 0 to {self._points:g} points"
            )
        if share < 1:
            return replace(self._failed("Not all of the tests passed."), share=share)
        return Report(self._exercise, "passed", "the tests passed", 1, self._points)

    def _failed(self, note: str) -> Report:
        return Report(self._exercise, "failed", "a test failed", 0, self._points, notes=[note])

    def failed_call(self, failure: Failure) -> Report:
        refusal = refusal_report(self._exercise, self._points, [Outcome(failure=failure)])
        if refusal is not None:
            return refusal
        place = f" ({failure.line})" if failure.line else ""
        return self._failed(failure.summary + place)


def _compiled(node: ast.stmt) -> Any:
    if isinstance(node, ast.Expr):
        return compile(ast.Expression(node.value), _FILE, "eval", optimize=0)
    return compile(ast.Module([node], []), _FILE, "exec", optimize=0)
