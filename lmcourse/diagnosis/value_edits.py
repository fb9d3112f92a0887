"""What else might have been meant for a value, by the sort of thing that it was seen to be."""

import ast
import copy
import math
import numbers
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from lmcourse.diagnosis.operator_edits import Rewrites
from lmcourse.diagnosis.slips import Slip

_ARITHMETIC = {
    Slip.SIGN: ["-{}"],
    Slip.LOG_SPACE: ["_apply('log', {})", "_apply('exp', {})"],
    Slip.COMPLEMENT: ["1 - {}"],
    Slip.MISSING_STEP: ["abs{}", "{} ** 2", "{} ** 0.5", "1 / {}"],
    Slip.UNBOUNDED: ["_apply('clip', {}, 0, None)", "_apply('clip', {}, None, 1)"],
    Slip.MISSING_TERM: ["{} / 2", "{} * 2"],
}
_STEPS: dict[str, dict[Slip, list[str]]] = {
    "whole": {
        Slip.OFF_BY_ONE: ["{} + 1", "{} - 1"],
        Slip.SIGN: ["-{}"],
        Slip.BELOW_ZERO: ["max(0, {})"],
        Slip.COMPLEMENT: ["1 - {}"],
        Slip.MISSING_STEP: ["abs{}", "{} ** 0.5", "{} ** 2"],
        Slip.MISSING_TERM: ["{} * 2", "{} // 2"],
    },
    "number": _ARITHMETIC,
    "truth": {Slip.LOGIC: ["not {}"]},
    "text": {Slip.CASE: ["{}.lower()"], Slip.NESTING: ["[{}]", "({},)"]},
    "sequence": {
        Slip.CONTAINER: ["tuple{}", "list{}", "_np.array{}"],
        Slip.SHARED: ["_copy{}"],
        Slip.SORTING: ["sorted{}", "list{}[::-1]"],
        Slip.REPEATS: ["list(dict.fromkeys{})"],
        Slip.ENDS: ["list{}[1:]", "list{}[:-1]"],
        Slip.NESTING: ["[{}]", "{}[0]"],
    },
    "table": {Slip.SHARED: ["_copy{}"], Slip.SORTING: ["dict(sorted({}.items()))"]},
    "mask": {
        Slip.LOGIC: ["~{}"],
        Slip.TRANSPOSED: ["{}.swapaxes(-1, -2)"],
        Slip.LOST_AXIS: ["{}[:, None]", "{}[..., None]"],
    },
    "array": {
        **_ARITHMETIC,
        Slip.TRANSPOSED: ["{}.swapaxes(-1, -2)", "{}.swapaxes(0, 1)", "{}.swapaxes(1, 2)"],
        Slip.LOST_AXIS: ["{}[:, None]", "{}[..., None]"],
        Slip.SHARED: ["{} * 1"],
        Slip.WHOLE_NUMBERS: ["{}.astype(float)"],
        Slip.OFF_BY_ONE: ["{} + 1", "{} - 1"],
        Slip.NORMALISING: ["{0} / {0}.sum()", "{}.softmax(-1)"],
        Slip.MISSING_STEP: [
            *_ARITHMETIC[Slip.MISSING_STEP],
            *("_apply('tanh', {})", "{}.sigmoid()", "{}.relu()", "{}.sum()", "{}.mean()"),
            *("{0} - {0}.max()", "{0} - {0}.mean(0)"),
        ],
    },
}
_QUANTITIES = {"whole", "number", "array"}
_CONDITIONS = {"truth", "mask"}
_SIZED = {"sequence", "table", "array", "mask"}
_SPECIAL_TOKENS = {"BOS": "<s>", "EOS": "</s>", "UNK": "<unk>"}


def _apply(function: str, value: Any, *more: Any) -> Any:
    """A tensor has such functions as methods."""
    if hasattr(value, function):
        return getattr(value, function)(*more)
    return getattr(np, function)(value, *more)


HELPERS = {"_apply": _apply, "_copy": copy.deepcopy, "_np": np}  # for edited code to call


def sort_of(value: object) -> str:
    sorts: dict[str, Any] = {
        "truth": bool | np.bool_,
        "whole": numbers.Integral,
        "number": numbers.Real,
        "text": str,
        "table": Mapping,
    }
    for sort, kind in sorts.items():
        if isinstance(value, kind):
            return sort
    if hasattr(value, "ndim"):
        return "mask" if "bool" in str(getattr(value, "dtype", "")) else "array"
    return "sequence" if isinstance(value, Collection) else "other"


def other_bases(text: str, sorts: set[str]) -> Rewrites:
    if sorts & _QUANTITIES:
        yield from ((Slip.LOG_BASE, f"{text} {symbol} {math.log(2)}") for symbol in "*/")


def missing_steps(text: str, sorts: set[str]) -> Rewrites:
    for sort in sorted(sorts):
        for slip, templates in _STEPS.get(sort, {}).items():
            yield from ((slip, template.format(text)) for template in templates)


def missing_terms(text: str, sorts: set[str], variables: Mapping[str, set[str]]) -> Rewrites:
    for name, theirs in variables.items() if sorts & _CONDITIONS else ():
        if theirs & _CONDITIONS:
            yield Slip.MISSING_CONDITION, f"{text} & {name}"
    for name, theirs in variables.items() if sorts & _QUANTITIES else ():
        if theirs & _QUANTITIES:
            yield from ((Slip.MISSING_TERM, f"{text} {symbol} {name}") for symbol in "+-*/")
        if theirs & _SIZED:
            yield from ((Slip.MISSING_TERM, f"{text} {symbol} len({name})") for symbol in "+*/")


def with_arguments(text: str, sorts: set[str], unused: Sequence[str]) -> Rewrites:
    for name in unused if sorts & _QUANTITIES else ():
        yield from ((Slip.UNUSED_ARGUMENT, f"{text} {symbol} {name}") for symbol in "+-*/")


def other_variables(name: str, sorts: set[str], variables: Mapping[str, set[str]]) -> Rewrites:
    if name in _SPECIAL_TOKENS:
        yield from ((Slip.SPECIAL_TOKEN, repr(token)) for token in _SPECIAL_TOKENS.values())
    for other, theirs in variables.items():
        is_alike = sorts & theirs or (sorts & _QUANTITIES and theirs & _QUANTITIES)
        if other != name and (is_alike or not sorts or not theirs or sorts & _SIZED):
            yield Slip.VARIABLE, other
        if "whole" in sorts and theirs & _SIZED:
            yield Slip.VARIABLE, f"len({other})"
            yield Slip.POSITION, f"{other}[{name}]"


def constant_of(node: ast.AST) -> Any:
    """The value of a literal such as -1, or else the node."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value) | float(value))):
            return -value
    return node


def other_constants(value: object, variables: Mapping[str, set[str]], texts: set[str]) -> Rewrites:
    if isinstance(value, bool):
        yield Slip.NUMBER, repr(not value)
    elif isinstance(value, int | float):
        for other in (0, 1, -1, 2, -value, "float('inf')", "-float('inf')", 1e-6):
            yield Slip.NUMBER, str(other)
        if isinstance(value, int):
            yield from ((Slip.OFF_BY_ONE, str(value + step)) for step in (1, -1))
        yield from ((Slip.FIXED, name) for name, sorts in variables.items() if sorts & _QUANTITIES)
    elif isinstance(value, str):
        yield from ((Slip.SPECIAL_TOKEN, repr(token)) for token in _SPECIAL_TOKENS.values())
        yield from ((Slip.NUMBER, repr(other)) for other in sorted({"", " ", *texts} - {value}))
