"""Small mechanical changes to a model solution, one at a time."""

import ast
from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_SWAPS = "min/max any/all BOS/EOS sin/cos tanh/sigmoid softmax/log_softmax log/log2 tril/triu "
_SWAPS += "zeros/ones startswith/endswith append/extend"
_TWINS = {a: b for pair in _SWAPS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}
_FUNCTION_TWINS = _TWINS | {"sum": "max", "UNK": "EOS"}
_METHOD_TWINS = _TWINS | {"sum": "mean", "mean": "sum", "lower": "upper"}
_WRAPPERS = {"abs", "sorted", "set", "exp", "log", "sqrt", "tanh", "sigmoid", "relu", "softmax"}
_STEPS = {"copy", "clone", "lower", "flip", "tril", "softmax", "log_softmax", "transpose"}


@dataclass(frozen=True)
class Mutant:
    """The two lines are as `ast.unparse` writes them, so layout and comments do not matter."""

    before: str
    after: str  # ends in "  # 2" for the second of two like changes to like lines
    source: str


def mutants(cell: str) -> list[Mutant]:
    """Each distinct mutant of the code between a cell's solution markers."""
    tree, lines = ast.parse(cell), _solution_lines(cell)
    original = ast.unparse(tree)
    found = []
    repeats: Counter[tuple[str, str]] = Counter()
    for source in dict.fromkeys(map(ast.unparse, _variants(tree, lines))):
        if source != original:
            pairs = zip(original.splitlines(), source.splitlines())
            before, after = next((a.strip(), b.strip()) for a, b in pairs if a != b)
            repeats[before, after] += 1
            if repeats[before, after] > 1:
                after += f"  # {repeats[before, after]}"
            found.append(Mutant(before, after, source))
    return found


def _solution_lines(cell: str) -> set[int]:
    numbers, inside = set(), False
    for number, line in enumerate(cell.splitlines(), 1):
        inside = "### BEGIN SOLUTION" in line or inside and "### END SOLUTION" not in line
        if inside:
            numbers.add(number)
    return numbers


def _variants(node: ast.AST, lines: set[int]) -> Iterator[Any]:
    """The node with one change, to itself or to something inside it."""
    if not hasattr(node, "lineno") or node.lineno in lines:
        yield from _changes(node)
    if isinstance(node, ast.Raise):  # no task prescribes an error's message
        return
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield from (_with(node, **{field: new}) for new in _variants(value, lines))
        for i, item in enumerate(value if isinstance(value, list) else []):
            for new in _variants(item, lines) if isinstance(item, ast.AST) else ():
                yield _with(node, **{field: _put(value, i, new)})


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    yield from (operator() for operator in _OPERATORS.get(type(node), []))
    for kind in (_of_statement, _of_condition, _of_operands, _of_value, _of_call, _off_by_one):
        yield from kind(node)


def _of_statement(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.stmt):
        yield ast.Pass()
    match node:
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.AugAssign(target=target, value=value):
            yield ast.copy_location(ast.Assign([target], value), node)


def _of_condition(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test):
            yield _with(node, test=ast.UnaryOp(ast.Not(), test))
            yield _with(node, test=ast.Constant(True))
            if isinstance(node, ast.IfExp):
                yield node.orelse
        case ast.comprehension(ifs=[test]):
            yield _with(node, ifs=[ast.UnaryOp(ast.Not(), test)])
            yield _with(node, ifs=[])


def _of_operands(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.BinOp(left=left, op=operator, right=right):
            yield from (left, right)
            if isinstance(operator, ast.Sub | ast.Div | ast.Pow):
                yield _with(node, left=right, right=left)
        case ast.BoolOp(values=values):
            yield from (_with(node, values=_put(values, i)) for i in range(len(values)))


def _of_value(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            near = (value + 1, value - 1) if value == int(value) else (value * 1.1, value * 0.9)
            yield from (ast.parse(f"{number:.6g}", mode="eval").body for number in near)
        case ast.Constant(value=str(value)):
            yield from (ast.Constant(value + "X"), ast.Constant(value[1:]))
        case ast.Name(id=name, ctx=ast.Load()) if name in _FUNCTION_TWINS:
            yield _with(node, id=_FUNCTION_TWINS[name])
        case ast.Attribute(attr="inf"):
            yield ast.Constant(1000.0)
        case ast.Attribute(attr="T", value=matrix):
            yield matrix
        case ast.Attribute(attr=name) if name in _METHOD_TWINS:
            yield _with(node, attr=_METHOD_TWINS[name])


def _of_call(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Call):
        keywords = node.keywords
        yield from (_with(node, keywords=_put(keywords, i)) for i in range(len(keywords)))
        if _name(node) in _WRAPPERS and node.args:
            yield node.args[0]
        if _name(node) in _STEPS and isinstance(node.func, ast.Attribute):
            yield node.func.value


def _off_by_one(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Call() if _name(node) == "len":
            yield from _neighbours(node)
        case ast.Call(args=[items]) if _name(node) == "enumerate":
            yield _with(node, args=[items, ast.Constant(1)])
        case ast.Call(args=bounds) if _name(node) in ("range", "arange"):
            for i, bound in enumerate(bounds):
                yield from (_with(node, args=_put(bounds, i, new)) for new in _neighbours(bound))
            if len(bounds) == 1:
                yield _with(node, args=[ast.Constant(1), *bounds])
        case ast.Slice(lower=lower, upper=upper):
            for new in _neighbours(lower) if lower else [ast.Constant(1)]:
                yield _with(node, lower=new)
            for new in _neighbours(upper) if upper else [ast.Constant(-1)]:
                yield _with(node, upper=new)
        case ast.Subscript(slice=ast.Tuple(elts=indices)):
            for i, index in enumerate(indices):
                for new in _neighbours(index) if isinstance(index, ast.Name) else []:
                    yield _with(node, slice=ast.Tuple(_put(indices, i, new)))
        case ast.Subscript(slice=ast.Name() as index):
            yield from (_with(node, slice=new) for new in _neighbours(index))


def _neighbours(number: ast.expr) -> list[ast.expr]:
    """One more and one less, unless a change to a constant in it gives those already."""
    match number:
        case ast.Constant() | ast.UnaryOp(operand=ast.Constant()):
            return []
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant()):
            return []
    return [ast.BinOp(number, sign, ast.Constant(1)) for sign in (ast.Add(), ast.Sub())]


def _name(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _put(items: list[Any], index: int, *new: Any) -> list[Any]:
    return [*items[:index], *new, *items[index + 1 :]]
