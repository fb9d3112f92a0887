"""Inside the child: load some of a student's statements, and call what they define."""

import __future__

import errno
import importlib
import linecache
import math
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

from autograder.course.limits import Limits
from autograder.course.snippet import Snippet
from autograder.grading.engine.seeding import reseed
from lmcourse.exercises.contract import Case, Contract, just_call
from lmcourse.exercises.guard import fixture
from lmcourse.exercises.plain import to_plain
from lmcourse.exercises.registry import find_contract
from lmcourse.exercises.running import Failure, Outcome, describe_error, observe
from lmcourse.exercises.watchdog import CallLimits, Watchdog

FUNCTION = "function"
_PASSES = 3


class _NoShell:
    """An exported notebook calls `get_ipython().system(...)` and the like. Nothing happens."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *arguments, **keywords: None


class Runner:
    """Each public method answers a request of the judge's, in plain data."""

    def __init__(self, limits: Limits, announce: Callable[[int], None]) -> None:
        self._limits, self._announce = limits, announce
        # One thread for the child's whole life. The judge minds memory, and sleepers.
        self._watchdog = Watchdog(CallLimits(limits.call_seconds, math.inf, math.inf)).__enter__()
        self._names: dict[str, Any] = {}
        self._files = 0

    def load(self, snippets: Sequence[Snippet], given: Sequence[str], wanted: Sequence[str]) -> Any:
        """Start afresh. Returns what each wanted name now is, and why any snippet failed."""
        main = sys.modules["__main__"] = ModuleType("__main__")
        self._names = vars(main)
        self._names.update(display=print, get_ipython=_NoShell)
        references = {name: fixture(find_contract(name).reference or print) for name in given}
        reseed()
        failures: dict[int, Failure] = {}
        waiting = list(range(len(snippets)))
        # A statement may need a name from a later cell, as it would after cells ran out of order.
        for _ in range(_PASSES):
            for index in waiting:
                self._names.update(references)
                self._announce(index)
                failures.pop(index, None)
                if failure := self._run(snippets[index]):
                    failures[index] = failure
            waiting = [i for i, failure in failures.items() if "NameError" in failure.error_types]
        self._names.update(references)
        found = {name: self._describe(name) for name in wanted if name in self._names}
        return found, {index: _fields(failure) for index, failure in failures.items()}

    def probe(self, name: str, exercise: str, cases: Sequence[Case]) -> Any:
        return self._observe(find_contract(exercise), self._names[name], cases)

    def call(self, name: str, arguments: Case, keywords: dict[str, Any]) -> Any:
        try:
            contract = replace(find_contract(name), probe=just_call)
        except ValueError:  # an instructor's own exercise
            contract = Contract(name)
        return self._observe(contract, partial(self._names[name], **keywords), [arguments])

    def _observe(self, contract: Contract, answer: object, cases: Sequence[Case]) -> Any:
        reseed()
        outcomes = observe(contract, answer, cases, running_watchdog=self._watchdog)
        return [self._sendable(outcome) for outcome in outcomes]

    def _sendable(self, outcome: Outcome) -> Any:
        failure = outcome.failure and _fields(self._with_limit_named(outcome.failure))
        return [outcome.value, failure, outcome.changed_input, outcome.printed]

    def _with_limit_named(self, failure: Failure) -> Failure:
        if "MemoryError" in failure.error_types:
            limit = self._limits.size_limit("memory")
        elif failure.detail.startswith(f"[Errno {errno.EFBIG}]"):
            limit = self._limits.size_limit("disk")
        else:
            return failure
        return Failure("stopped", f"Your answer was stopped at {limit}.", line=failure.line)

    def _describe(self, name: str) -> Any:
        value = self._names[name]
        return FUNCTION if callable(value) else [to_plain(value)]

    def _run(self, snippet: Snippet) -> Failure | None:
        # In the student's kernel these were loaded long ago. Here they must not cost a call's time.
        for module in snippet.inner_imports:
            with suppress(Exception):
                importlib.import_module(module)
        self._files += 1
        file, source = f"cell-{self._files}", "\n" * (snippet.line - 1) + snippet.text
        linecache.cache[file] = (len(source), None, source.split("\n"), file)
        try:
            exec(compile(source, file, "exec", __future__.annotations.compiler_flag), self._names)
        except BaseException as error:
            return self._with_limit_named(describe_error(error, ""))
        return None


def _fields(failure: Failure) -> list[Any]:
    return [failure.kind, failure.summary, failure.detail, failure.line, failure.error_types]
