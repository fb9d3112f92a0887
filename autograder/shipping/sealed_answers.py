"""In a handout, a function that an exercise asks for runs, but shows only its docstring."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping

from lmcourse.exercises.contract import place_of
from lmcourse.exercises.contract_files import files_in
from lmcourse.support.locations import CHAPTERS
from lmcourse.support.sealing import sealed

_IN_ITS_PLACE = "...  # An exercise asks for this, so a handout does not show it."
_ENDING = """

from lmcourse.support.sealing import run_sealed

run_sealed(globals(), "{}")
"""


def with_answers_sealed(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Given the package's files, by their paths."""
    changed = dict(files)
    for module, names in _answers().items():
        path = f"{module.replace('.', '/')}.py"
        changed[path] = _sealed_module(files[path].decode(), names).encode()
    return changed


def _answers() -> dict[str, dict[str, bool]]:
    """By module: each name that does an exercise's job, and whether it is the reference."""
    found: dict[str, dict[str, bool]] = defaultdict(dict)
    for contract in (file.contract(id) for file in files_in(CHAPTERS) for id in file.ids):
        for item in [contract.reference, *contract.also_forbidden]:
            module, name = place_of(item)
            if module.startswith("lmcourse."):
                found[module][name] = found[module].get(name) or item is contract.reference
    return found


def _sealed_module(source: str, answers: Mapping[str, bool]) -> str:
    lines = source.split("\n")
    functions = list(_to_seal(ast.parse(source), answers))
    for function in functions:
        start, end = _body_lines(function, lines)
        indent = " " * function.body[0].col_offset
        # Every line keeps its number, so that `??` and tracebacks find their places.
        lines[start:end] = [indent + _IN_ITS_PLACE] + [""] * (end - start - 1)
    return "\n".join(lines) + _ENDING.format(sealed(source.encode())) if functions else source


def _to_seal(module: ast.Module, answers: Mapping[str, bool]) -> Iterator[ast.FunctionDef]:
    """With their private helpers. A class is left to be read, unless it is itself the answer."""
    defined = {n.name: n for n in module.body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    wanted = [
        node
        for name, node in defined.items()
        if name in answers and (answers[name] or isinstance(node, ast.FunctionDef))
    ]
    for node in wanted:
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        helpers = (defined[name] for name in sorted(used & defined.keys()) if name[0] == "_")
        wanted += [helper for helper in helpers if helper not in wanted]
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        yield from (member for member in members if isinstance(member, ast.FunctionDef))


def _body_lines(function: ast.FunctionDef, lines: list[str]) -> tuple[int, int]:
    """After the docstring, and with any comment above the first statement."""
    first, end = function.body[0], function.end_lineno or 0
    if ast.get_docstring(function):
        return first.end_lineno or 0, end
    start = first.lineno - 1
    while lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return start, end
