"""What the source's test cells run in: its set-up's names, its contracts and its files."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.instructions import Instructions
from lmcourse.exercises.registry import using
from lmcourse.exercises.running import CappedText
from lmcourse.support.atomic_files import replace_file


@contextmanager
def in_course(instructions: Instructions) -> Iterator[None]:
    """Set-up and tests find the course's contracts, and a copy of the files that they name."""
    with ExitStack() as stack:
        stack.enter_context(using(list(instructions.contracts.values())))
        if instructions.test_files:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            for name, content in instructions.test_files.items():
                replace_file(folder / name, content)
            stack.enter_context(chdir(folder))
            sys.path.insert(0, str(folder))
            stack.callback(sys.path.remove, str(folder))
        yield


def run_set_up(assignment: Assignment) -> dict[str, Any]:
    """Return the names that it defines."""
    names: dict[str, Any] = {}
    for source_index in assignment.setup:
        for statement in assignment.statements[source_index]:
            try:
                with quietly():
                    exec(statement.text, names)
            except Exception as error:
                raise ValueError(
                    f"The set-up of {assignment.name} fails at `{statement.text[:80]}` "
                    f"({type(error).__name__}: {error}). Mend the source notebook, install "
                    "what it needs, or tag the cell `demo` if no test needs it."
                ) from error
    return names


@contextmanager
def quietly() -> Iterator[None]:
    nowhere = CappedText(0)
    with (
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
