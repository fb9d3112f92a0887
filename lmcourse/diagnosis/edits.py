"""Every small edit of some code that might mend it, the likeliest first."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from lmcourse.diagnosis import call_edits, statement_edits, value_edits
from lmcourse.diagnosis.listing import Edit, Listing, Span, editable, swapped
from lmcourse.diagnosis.operator_edits import Rewrites, operator_rewrites
from lmcourse.diagnosis.slips import Slip

Sorts = Mapping[Span, set[str]]  # what each expression was seen to be, when the code ran

_RANKS = {slip: rank for rank, slip in enumerate(Slip)}
_CANCEL_NOTHING = {Slip.SHARED, Slip.TRANSPOSED, Slip.CASE, Slip.MISSING_CONDITION}
_AXES = (0, 1, -1, 2, -2)


def edits_of(listing: Listing, sorts: Sorts) -> list[Edit]:
    """The answer is the last definition. Its helpers are suspected only after it."""
    ranked = {}
    for distance, definition in enumerate(reversed(listing.tree.body)):
        for edit in _Editor(listing, sorts, definition).edits():
            is_long_shot = edit.slip is Slip.MISSING_TERM
            # Many an edit works only by making a statement idle, so deleting it comes first.
            keeps = [new for _, new in edit.replacements] != ["pass"]
            ranked[edit] = (is_long_shot, distance, keeps, edit.adds, _RANKS[edit.slip])
    by_result: dict[object, Edit] = {}
    for edit in sorted(ranked, key=ranked.__getitem__):
        by_result.setdefault(edit.replacements, edit)
    return list(by_result.values())


def is_value(node: ast.AST, listing: Listing) -> bool:
    """Whether it is an expression that could stand by itself, and is not what is being called."""
    if not isinstance(node, ast.expr) or isinstance(node, ast.Slice | ast.Starred):
        return False
    if isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts):
        return False
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and getattr(listing.parents[node], "func", None) is not node


def _unused_arguments(nodes: Sequence[ast.AST]) -> list[str]:
    named = {node.id for node in nodes if isinstance(node, ast.Name)}
    return [node.arg for node in nodes if isinstance(node, ast.arg) and node.arg not in named]


class _Editor:
    def __init__(self, listing: Listing, sorts: Sorts, definition: ast.stmt) -> None:
        self._listing = listing
        self._sorts = sorts
        self._nodes = list(editable(definition))[1:]
        self._functions = [n for n in ast.walk(definition) if isinstance(n, ast.FunctionDef)]
        self._variables: dict[str, set[str]] = {}
        for node in self._nodes:
            if isinstance(node, ast.arg):
                self._variables[node.arg] = set()
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._variables[node.id] = set()
        for node in self._nodes:
            if isinstance(node, ast.Name) and node.id in self._variables:
                self._variables[node.id] |= self._sorts_of(node)
        self._unused = _unused_arguments(self._nodes)
        constants = map(value_edits.constant_of, self._nodes)
        self._texts = {value for value in constants if isinstance(value, str)}

    def edits(self) -> Iterator[Edit]:
        alike: dict[tuple[Slip, str, str], list[Edit]] = defaultdict(list)
        for node in self._nodes:
            for slip, span, new in self._replacements(node):
                old = self._listing.text[span[0] : span[1]]
                adds = slip is Slip.FIXED or (f"({old})" in new and slip not in _CANCEL_NOTHING)
                edit = Edit(slip, getattr(node, "lineno", 0), ((span, new),), adds)
                if new not in (old, f"({old})"):
                    alike[slip, old, new].append(edit)
                    yield edit
        # A misunderstanding is made everywhere.
        for edits in (each for each in alike.values() if len(each) > 1):
            replacements = tuple(edit.replacements[0] for edit in edits)
            if all(a[0][1] <= b[0][0] for a, b in pairwise(sorted(replacements))):
                yield replace(edits[0], replacements=replacements)
        for loop in (node for node in self._nodes if isinstance(node, ast.For | ast.While)):
            yield from statement_edits.missing_updates(loop, self._listing, self._variables)
        for function in self._functions:
            yield from statement_edits.missing_returns(function, self._listing)
            yield from statement_edits.moves(function, self._listing)

    def _replacements(self, node: ast.AST) -> Iterator[tuple[Slip, Span, str]]:
        listing = self._listing
        if not isinstance(node, ast.stmt | ast.expr):
            return
        span = listing.span(node)
        if isinstance(node, ast.Name | ast.Attribute):
            name = node.id if isinstance(node, ast.Name) else node.attr
            for slip, other in call_edits.relatives(name) if name not in self._variables else ():
                yield slip, (span[1] - len(name), span[1]), other
        if is_value(node, listing) and isinstance(node, ast.expr):
            yield from ((slip, span, f"({new})") for slip, new in self._of_value(node))
        else:
            yield from ((slip, span, new) for slip, new in self._of_other(node))

    def _of_other(self, node: ast.AST) -> Rewrites:
        listing = self._listing
        match node:
            case ast.stmt():
                yield from statement_edits.statement_rewrites(node, listing)
            case ast.Slice():
                yield from call_edits.slice_rewrites(node, listing)
            case ast.Starred(value=value):
                yield Slip.NESTING, listing.plain(value)
            case ast.Tuple(elts=items, ctx=ast.Store()):
                orders = swapped([listing.plain(item) for item in items])
                yield from ((Slip.SWAPPED, f"({order})") for order in orders)
            case ast.Name(ctx=ast.Store()):
                yield from ((Slip.VARIABLE, other) for other in self._variables)

    def _of_value(self, node: ast.expr) -> Rewrites:
        listing, sorts = self._listing, self._sorts_of(node)
        text = listing.bracketed(node)
        constant = value_edits.constant_of(node)
        if value_edits.constant_of(parent := listing.parents[node]) is not parent:
            return  # the 1 of -1
        if self._is_an_exponent(node):
            yield from ((Slip.OFF_BY_ONE, f"{text} {step}") for step in ("+ 1", "- 1"))
            yield from ((Slip.MISSING_STEP, f"1 / {text}"), (Slip.SIGN, f"-{text}"))
            yield from operator_rewrites(node, listing)
        elif type(constant) is int and call_edits.is_an_axis(node, listing):
            yield from ((Slip.AXIS, str(axis)) for axis in _AXES)
        elif constant is not node:
            if constant in (0, -1) and isinstance(parent, ast.Subscript):
                yield Slip.WRONG_END, str(-1 - constant)
            is_factor = isinstance(getattr(parent, "op", None), ast.Mult | ast.Div)
            for slip, other in value_edits.other_constants(constant, self._variables, self._texts):
                yield Slip.NUMBER if is_factor and slip is Slip.OFF_BY_ONE else slip, other
        else:
            yield from operator_rewrites(node, listing)
            yield from self._by_form(node)
            yield from value_edits.missing_steps(text, sorts)
            # Where it is indexed, a token at the end could also just keep an index in range.
            if "sequence" in sorts and not isinstance(parent, ast.Subscript):
                yield Slip.END_TOKEN, f"[*{text}, '</s>']"
            if "log" in listing.text:
                yield from value_edits.other_bases(text, sorts)
            yield from value_edits.with_arguments(text, sorts, self._unused)
            yield from value_edits.missing_terms(text, sorts, self._variables)
        if getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ()):
            yield from ((Slip.EXTRA_CONDITION, truth) for truth in ("True", "False"))
            yield Slip.LOGIC, f"not {text}"
            yield Slip.ZERO_ENTRY, f"{text} is not None"

    def _by_form(self, node: ast.expr) -> Rewrites:
        listing = self._listing
        match node:
            case ast.Name(id=name) if name in self._variables or self._sorts_of(node) != {"other"}:
                yield from value_edits.other_variables(name, self._sorts_of(node), self._variables)
            case ast.Call():
                yield from call_edits.call_rewrites(node, listing)
            case ast.Subscript():
                yield from call_edits.look_up_rewrites(node, listing)
            case ast.Attribute(attr="T" | "mT", value=matrix):
                yield Slip.TRANSPOSED, listing.plain(matrix)
                yield Slip.TRANSPOSED, f"{listing.bracketed(matrix)}.swapaxes(-1, -2)"
            case ast.Tuple(elts=items) | ast.List(elts=items):
                texts = [listing.plain(item) for item in items]
                form = "({},)" if isinstance(node, ast.Tuple) else "[{}]"
                yield from ((Slip.SWAPPED, form.format(order)) for order in swapped(texts))
                for at, item in enumerate(texts):
                    yield Slip.EXTRA_TERM, form.format(", ".join(texts[:at] + texts[at + 1 :]))
                    yield Slip.NESTING, item

    def _sorts_of(self, node: ast.AST) -> set[str]:
        return self._sorts.get(self._listing.span(node), set())

    def _is_an_exponent(self, node: ast.AST) -> bool:
        """A large number must not get there: no time limit can stop a power."""
        lineage = pairwise([node, *self._listing.ancestors(node)])
        return any(
            isinstance(outer, ast.BinOp) and isinstance(outer.op, ast.Pow) and outer.right is inner
            for inner, outer in lineage
        )
