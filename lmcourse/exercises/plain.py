"""Turn what an answer returns into plain data, which has no behaviour of its own."""

import numbers
import sys
from collections import deque
from collections.abc import Iterable, Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

MAX_ITEMS = 200_000
MAX_DEPTH = 40


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not data, and so equals no expected result."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


_SIMPLE = frozenset({str, float, int, bool, type(None)})


class _TooLargeError(Exception):
    pass


def to_plain(value: Any) -> Any:
    """A copy made of built-in types and numeric arrays. A Counter becomes a dict, and so on."""
    try:
        return _Copier().copy(value, 0)
    except _TooLargeError:
        return Opaque("a value too large, or too deeply nested, to compare")


class _Copier:
    def __init__(self) -> None:
        self.room = MAX_ITEMS

    def copy(self, value: Any, depth: int) -> Any:
        self.room -= 1
        kind = type(value)
        if kind in _SIMPLE and self.room >= 0:
            return value
        if self.room < 0 or depth > MAX_DEPTH:
            raise _TooLargeError
        depth += 1
        if isinstance(value, tuple):
            return tuple(self._items(value, depth))
        if isinstance(value, list):
            return self._items(value, depth)
        if isinstance(value, dict) and _SIMPLE.issuperset(map(type, keys := list(value))):
            return dict(zip(keys, self._items(value.values(), depth)))
        if isinstance(value, Mapping):
            return {self._key(key, depth): self.copy(item, depth) for key, item in value.items()}
        if isinstance(value, set | frozenset):
            return {self._key(item, depth) for item in value}
        if isinstance(value, Iterator | deque | range | KeysView | ValuesView):
            return [self.copy(item, depth) for item in value]
        if kind is Opaque:
            return Opaque(str(value.description))
        if isinstance(value, np.ndarray):
            return self._array(np.array(value), depth)
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            return self._array(np.array(value.detach().cpu().numpy()), depth)
        return _scalar(value)

    def _items(self, values: Iterable[Any], depth: int) -> list[Any]:
        items = list(islice(values, self.room + 1))
        if len(items) <= self.room and _SIMPLE.issuperset(map(type, items)):
            self.room -= len(items)
            return items
        return [self.copy(item, depth) for item in items]

    def _key(self, key: Any, depth: int) -> Any:
        copied = self.copy(key, depth)
        try:
            hash(copied)
        except TypeError:
            return Opaque(f"a {type(key).__name__}")
        return copied

    def _array(self, array: Any, depth: int) -> Any:
        if array.size > MAX_ITEMS:
            raise _TooLargeError
        is_numeric = array.ndim > 0 and array.dtype.kind in "biuf"
        return array if is_numeric else self.copy(array.tolist(), depth)


def _scalar(value: Any) -> Any:
    if isinstance(value, str):
        return "".join(str.__iter__(value))
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) or type(value).__name__ == "Decimal":
        return float(value)
    return Opaque("a function" if callable(value) else f"an object of type {type(value).__name__}")


def brief(value: Any, width: int = 400) -> str:
    """Plain data as Python would write it, with floats rounded and long values cut."""
    text = _written(value, width)
    return text if len(text) <= width else text[: width - 4] + " ..."


def _written(value: Any, width: int, depth: int = 0) -> str:
    if depth > MAX_DEPTH:
        return "..."
    if isinstance(value, float):
        text = f"{value:.7g}"
        return text + ".0" if text.lstrip("-").isdigit() else text
    if isinstance(value, np.ndarray):
        start = np.atleast_1d(value)[(slice(width),) * max(value.ndim, 1)]
        rounded = start.astype(float).round(5) + 0.0 if value.dtype.kind == "f" else start
        return _written(rounded.tolist(), width, depth + 1)
    if isinstance(value, dict):
        parts = (": ".join(_written(x, width, depth + 1) for x in item) for item in value.items())
        return "{" + _joined(parts, width) + "}"
    if isinstance(value, list | tuple):
        items = _joined((_written(item, width, depth + 1) for item in value), width)
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, int) and value.bit_length() > 4 * width:
        return "<a huge integer>"
    return repr(value)


def _joined(parts: Iterator[str], width: int) -> str:
    text = next(parts, "")
    while len(text) <= width and (part := next(parts, None)) is not None:
        text += ", " + part
    return text
