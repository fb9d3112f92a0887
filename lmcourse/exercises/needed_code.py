"""Cut a program down to the top-level statements that some of them need."""

import ast
import symtable
from collections.abc import Iterator, Sequence
from functools import lru_cache


def needed_by(wanted: Sequence[ast.stmt], program: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Those of the program that define or fill a name which the wanted ones come to use."""
    names = {name for statement in wanted for name in _used(statement)}
    needed: list[ast.stmt] = []
    while more := [s for s in program if s not in needed and names & _names_changed(s)]:
        needed += more
        names |= {name for statement in more for name in _used(statement)}
    return [statement for statement in program if statement in needed]


def _used(statement: ast.stmt) -> Iterator[str]:
    """Global names only: an argument may well be called as some function is."""
    scopes = [symtable.symtable(ast.unparse(statement), "", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
        yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())


@lru_cache(maxsize=1000)
def _names_changed(statement: ast.stmt) -> set[str]:
    return set(_changed(statement))


def _changed(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        match node:
            case ast.alias(name=name, asname=alias):
                yield alias or name.partition(".")[0]
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))):
                yield name  # as in `words.add(...)`
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
                yield name
    scope = symtable.symtable(ast.unparse(statement), "", "exec")
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_local())
