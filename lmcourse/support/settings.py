"""Checks on the numbers that a person chooses, with errors that say what would do."""

from collections.abc import Callable
from numbers import Integral, Real


def checked_number(value: object, rule: str, allowed: Callable[[float], bool]) -> float:
    """The value as a float, if it is an allowed number. `rule` says in words what is allowed."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{rule}, not the {type(value).__name__} {value!r}.")
    if not allowed(float(value)):
        raise ValueError(f"{rule}, not {float(value):g}.")
    return float(value)


def checked_count(value: object, name: str, least: int) -> int:
    """The value as an int, if it is a whole number and at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def checked_dropout(value: object) -> float:
    return checked_number(value, "dropout must be from 0 to below 1", lambda p: 0 <= p < 1)
