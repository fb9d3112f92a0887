"""A contract: everything that is needed to tell a right answer from a wrong one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from random import Random
from typing import Any

from lmcourse.exercises.comparing import Comparison, same_value
from lmcourse.exercises.plain import brief

Answer = Callable[..., Any]
Case = tuple[Any, ...]

LARGEST_SIZE = 10
WRITTEN_IN = "<contracts in"  # starts the file name of their code


class ContractError(ValueError):
    """The fault lies in the course's test or reference, and not in the answer."""


@dataclass(frozen=True)
class Points:
    """What an exercise's two test cells are worth."""

    visible: float = 1
    hidden: float = 1


class Example:
    """A case and its result, worked by hand. `gives` may be the type of an exception.

    The hint says what is special about the case. It is shown when an answer gets the case wrong
    and nothing names the mistake, so it must hold whatever the answer does.
    """

    def __init__(self, *case: Any, gives: Any, hint: str = "") -> None:
        self.case, self.gives, self.hint = case, gives, hint


@dataclass(frozen=True)
class Pitfall:
    """A typical wrong solution, and the sentence that names its mistake."""

    mistake: str
    solution: Answer | None = None
    recorded: Sequence[Any] = ()  # in a handout, its outcomes stand in for its code


class Deferred:
    """A function or class of a module that needs torch, imported only when it is used."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = module, name

    @cached_property
    def target(self) -> Any:
        return getattr(import_module(self.module), self.name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.target(*arguments, **keywords)


def place_of(function: Any) -> tuple[str, str]:
    """Its module and its name, as far as it has them."""
    if isinstance(function, Deferred):
        return function.module, function.name
    return str(getattr(function, "__module__", "")), getattr(function, "__qualname__", "")


def just_call(answer: Answer, case: Case) -> Any:
    return answer(*case)


@dataclass(frozen=True, eq=False)
class Contract:
    id: str  # also the name of the function that the student defines
    examples: Sequence[Example] = ()
    reference: Answer | None = None  # by default, the function beside it that is named `id`
    generate: Callable[[Random, int], Case] | None = None  # sizes run from 1 to LARGEST_SIZE
    visible_random_cases: int = 4  # how many generated cases `check` tries
    pitfalls: Sequence[Pitfall] = ()
    also_forbidden: Sequence[Any] = ()  # functions or classes that do the reference's job
    probe: Callable[[Answer, Case], Any] = just_call
    compare: Comparison = same_value
    exact: Callable[[Case], Any] | None = None  # the truth, where the probe only estimates it
    raises: tuple[type[Exception], ...] = ()  # errors that the task asks for
    show: Callable[[Case], str] | None = None  # where a case is not simply the arguments
    label: str = "you returned"  # what to call the probe's observation in feedback
    replaces: str = ""  # a retired exercise, whose answer in an older edition earns these points
    further_examples: Sequence[Example] = ()  # in a handout, these stand in for `generate`

    def __repr__(self) -> str:
        return f"<{self.id}: {len(self.examples)} examples, {len(self.pitfalls)} pitfalls>"

    @property
    def is_reference_shipped(self) -> bool:
        """Whether students have it in `lmcourse`."""
        module, _ = place_of(self.reference)
        return module.startswith("lmcourse.")

    @property
    def forbidden(self) -> list[Any]:
        items = [*filter(None, [self.reference]), *self.also_forbidden]
        return [item.target if isinstance(item, Deferred) else item for item in items]

    def call_text(self, case: Case) -> str:
        """The call that a case stands for, as the student would write it."""
        return self.show(case) if self.show else f"{self.id}({', '.join(map(brief, case))})"

    def random_cases(self, count: int, seed: str) -> list[Case]:
        """Seeded cases, from small to large."""
        if self.generate is None:
            return []
        rng = Random(f"{self.id}/{seed}")
        try:
            cases = [self.generate(rng, 1 + at * LARGEST_SIZE // count) for at in range(count)]
        except Exception as error:
            cause = f"`generate` of `{self.id}` fails with {error!r}"
            raise ContractError(f"{cause}. Its `rng` is a `random.Random`") from error
        if not all(isinstance(case, tuple) for case in cases):
            raise ContractError(f"`generate` of `{self.id}` must return a tuple of arguments")
        return cases
