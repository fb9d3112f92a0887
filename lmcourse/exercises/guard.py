"""Notice when an answer calls the very function that it is meant to implement."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any


class ForbiddenCall(BaseException):
    """Not an Exception, so that an answer's `except Exception` lets it through."""


def fixture(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function that a probe hands to the answer. Inside it, anything may be called."""

    def given(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords)

    return given


_FIXTURE_CODE = fixture(print).__code__


class Guard:
    """Knows functions by their code objects, so an alias or a wrapper changes nothing."""

    def __init__(self, forbidden: Iterable[Any]) -> None:
        self._names = {id(code): name for item in forbidden for code, name in _codes(item)}
        self.called: str | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        self.called = None
        previous = sys.gettrace()
        sys.settrace(self._on_call if self._names else previous)
        try:
            yield
        finally:
            sys.settrace(previous)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> None:
        if id(frame.f_code) in self._names and not _inside_fixture(frame):
            self.called = self._names[id(frame.f_code)]
            raise ForbiddenCall


@lru_cache(maxsize=256)
def _codes(item: Any) -> list[tuple[CodeType, str]]:
    """The code of a function, or of each method that a class defines."""
    members = vars(item).values() if inspect.isclass(item) else [item]
    functions = (inspect.unwrap(getattr(member, "__func__", member)) for member in members)
    return [
        (function.__code__, f"{item.__module__}.{item.__qualname__}")
        for function in functions
        if inspect.isfunction(function)
    ]


def _inside_fixture(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_code is not _FIXTURE_CODE:
        frame = frame.f_back
    return frame is not None
