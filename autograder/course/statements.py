"""Split a code cell into top-level statements, whatever IPython lines or errors it holds."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from autograder.course.snippet import Snippet

_MAX_MENDS = 100
_MAGICS_OVER_PYTHON = ("time", "timeit", "capture", "prun", "memit", "debug")
_TIMED_LINE = re.compile(r"(\s*)%time\s+(.*)")
_IPYTHON_LINE = re.compile(r"\s*([%!?]|[\w, ]+=\s*[%!]|[\w.]+\?\??\s*$|(pip|conda) install )")
_CONTINUATION = re.compile(r"$|[\s#)\]}]|(else|elif|except|finally)\b")
_DEFINED_NAME = re.compile(r"^(?:def |class )\s*(\w+)|^(\w+)\s*=", re.MULTILINE)
_TOO_HARD = (RecursionError, MemoryError, ValueError)


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    line: int
    kind: Literal["import", "definition", "stub", "other", "unreadable"]
    binds: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()  # global names only
    rebinds: frozenset[str] = frozenset()  # by `global`, when it is called
    error: str = ""
    nodes: tuple[ast.stmt, ...] = field(default=(), repr=False)

    @cached_property
    def snippet(self) -> Snippet:
        has_inner = self.kind == "definition" and "import " in self.text
        return Snippet(self.text, self.line, self.imports if has_inner else ())

    @cached_property
    def imports(self) -> tuple[str, ...]:
        modules = []
        for node in self._walk():
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.append(node.module)
        return tuple(modules)

    @cached_property
    def assigns_into(self) -> frozenset[str]:
        """The names `x` of `x[...] = ` and `x.y = `."""
        parts = (node for node in self._walk() if isinstance(node, ast.Attribute | ast.Subscript))
        return self.uses & {_root(node) for node in parts if not isinstance(node.ctx, ast.Load)}

    @cached_property
    def may_change(self) -> frozenset[str]:
        """Also the names of `x.method()` and `function(x)`."""
        names: set[str] = set()
        for call in (node for node in self._walk() if isinstance(node, ast.Call)):
            names.update(map(_root, [call.func, *call.args, *(k.value for k in call.keywords)]))
        return self.uses & names | self.assigns_into

    def _walk(self) -> Iterator[ast.AST]:
        return (inner for node in self.nodes for inner in ast.walk(node))


def split_statements(source: str) -> list[Statement]:
    lines = _without_cell_magic(source).split("\n")
    if next((line for line in lines if line.strip()), "")[:1].isspace():
        lines = textwrap.dedent("\n".join(lines)).split("\n")
    with warnings.catch_warnings(action="ignore"):
        nodes, unreadable = _parse_mending(lines)
        statements = [_statement(group, lines) for group in _by_lines(nodes)]
    return sorted(statements + unreadable, key=lambda statement: statement.line)


def has_ipython_lines(source: str) -> bool:
    return re.search(r"^[ \t]*(%%?|!)[a-z]|get_ipython\(\)", source, re.MULTILINE) is not None


def _without_cell_magic(source: str) -> str:
    magic = re.match(r"(\s*)%%(\w+).*", source)
    if magic is None:
        return source
    return magic[1] + source[magic.end() :] if magic[2] in _MAGICS_OVER_PYTHON else ""


def _parse_mending(lines: list[str]) -> tuple[list[ast.stmt], list[Statement]]:
    """Parse, each time taking out of `lines` what Python stumbles over."""
    unreadable: list[Statement] = []
    for _ in range(_MAX_MENDS):
        try:
            return ast.parse("\n".join(lines)).body, unreadable
        except SyntaxError as error:
            at = min(max(error.lineno or 1, 1), len(lines)) - 1
            if not _mend_ipython_line(lines, at):
                unreadable.append(_take_out(lines, at, f"{type(error).__name__}: {error.msg}"))
        except _TOO_HARD:
            break
    return [], [*unreadable, _unreadable("\n".join(lines), 1, "It is too tangled to read")]


def _mend_ipython_line(lines: list[str], at: int) -> bool:
    if timed := _TIMED_LINE.match(lines[at]):
        lines[at] = timed[1] + timed[2]
    elif _IPYTHON_LINE.match(lines[at][:300]):
        lines[at] = lines[at].removesuffix(lines[at].lstrip()) + "pass"
    else:
        return False
    return True


def _take_out(lines: list[str], at: int, message: str) -> Statement:
    """Blank the top-level statement around a line."""
    first, last = at, at + 1
    if empty_block := re.search(r"expected an indented block .* on line (\d+)", message):
        last = int(empty_block[1])
        first = last - 1
    while first > 0 and (_CONTINUATION.match(lines[first]) or lines[first - 1].startswith("@")):
        first -= 1
    while last < len(lines) and _CONTINUATION.match(lines[last]):
        last += 1
    text = "\n".join(lines[first:last])
    statement = _unreadable(text, first + 1, f"{message}, at line {at + 1}: {lines[at].strip()}")
    lines[first:last] = [""] * (last - first)
    return statement


def _unreadable(text: str, line: int, error: str) -> Statement:
    names = frozenset(match[1] or match[2] for match in _DEFINED_NAME.finditer(text))
    return Statement(text, line, "unreadable", names, error=error[:300])


def _by_lines(nodes: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
    """Statements that share a line stay together."""
    group: list[ast.stmt] = []
    for node in nodes:
        if group and node.lineno > (group[-1].end_lineno or 0):
            yield group
            group = []
        group.append(node)
    if group:
        yield group


def _statement(nodes: list[ast.stmt], lines: list[str]) -> Statement:
    first = min(node.lineno for node in [nodes[0], *getattr(nodes[0], "decorator_list", [])])
    text = "\n".join(lines[first - 1 : nodes[-1].end_lineno])
    try:
        top = symtable.symtable(text, "cell", "exec")
        inner = [symbol for table in _inner_tables(top) for symbol in table.get_symbols()]
    except (SyntaxError, *_TOO_HARD) as error:
        return _unreadable(text, first, f"{type(error).__name__}: {getattr(error, 'msg', '')}")
    outer, inner = top.get_symbols(), [symbol for symbol in inner if symbol.is_global()]
    binds = frozenset(s.get_name() for s in outer if s.is_assigned() or s.is_imported())
    uses = frozenset(s.get_name() for s in [*outer, *inner] if s.is_referenced())
    rebinds = frozenset(s.get_name() for s in inner if s.is_assigned() or s.is_imported())
    statement = Statement(text, first, "other", binds, uses, rebinds, nodes=tuple(nodes))
    if all(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
        return replace(statement, kind="import")
    if isinstance(nodes[0], ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return replace(statement, kind="stub" if _is_stub(nodes[0]) else "definition")
    return statement


def _inner_tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    for child in table.get_children():
        yield child
        yield from _inner_tables(child)


def _is_stub(node: ast.stmt) -> bool:
    """Whether a definition does nothing but raise NotImplementedError."""
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            code = [n for n in body if not isinstance(getattr(n, "value", None), ast.Constant)]
            returns = any(isinstance(inner, ast.Return | ast.Assign) for inner in body)
            return bool(code) and not returns and all(map(_is_stub, code))
        case ast.Raise(exc=ast.Call(func=ast.Name(id=name)) | ast.Name(id=name)):
            return name == "NotImplementedError"
    return False


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
