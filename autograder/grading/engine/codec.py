"""Plain data as JSON. Unlike a pickle, a message from a child cannot run anything."""

import base64
import json
from functools import lru_cache
from typing import Any

import numpy as np

from lmcourse.exercises.plain import Opaque

_AS_THEY_ARE = frozenset({str, float, bool, type(None)})
_MAX_REMEMBERED = 100_000  # bytes


def encode(value: Any) -> bytes:
    """Takes what `to_plain` gives."""
    return json.dumps(_tagged(value), separators=(",", ":"), check_circular=False).encode()


def decode(message: bytes) -> Any:
    """The value, or a ValueError whatever else the message is."""
    try:
        return json.loads(message, object_hook=_untagged)
    except Exception as error:
        raise ValueError("the message is garbled") from error


def decode_shared(message: bytes) -> Any:
    """For a value that nobody changes. Right answers send the same bytes, which are read once."""
    return _remembered(message) if len(message) <= _MAX_REMEMBERED else decode(message)


_remembered = lru_cache(maxsize=200)(decode)


def _tagged(value: Any) -> Any:
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is int:
        # Python refuses to read very long decimals.
        return value if value.bit_length() < 1000 else {"int": hex(value)}
    if kind is list:
        return _each(value)
    if kind is tuple or kind is set:
        return {kind.__name__: _each(value)}
    if kind is dict:
        return {"dict": [_each(value), _each(value.values())]}
    if kind is np.ndarray:
        return {"array": [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]}
    return {"opaque": value.description}


def _each(items: Any) -> list[Any]:
    if _AS_THEY_ARE.issuperset(map(type, items)):
        return list(items)
    return [_tagged(item) for item in items]


def _untagged(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    # Comprehensions, because a watchdog can stop them when keys were made to collide.
    match tag:
        case "tuple":
            return tuple(content)
        case "dict":
            return {key: value for key, value in zip(*content, strict=True)}  # noqa: C416
        case "set":
            return {item for item in content}  # noqa: C416
        case "int":
            return int(content, 16)
        case "array" if np.dtype(content[0]).kind in "biuf" and content[1]:
            kind, shape, data = content
            return np.frombuffer(base64.b64decode(data), kind).reshape(shape).copy()
        case "opaque":
            return Opaque(str(content)[:200])
    raise ValueError(tag)
