"""Where a notebook uses a function that it no longer asks for, the course's own is imported."""

import builtins
import re
import symtable
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from lmcourse.exercises.contract import place_of
from lmcourse.exercises.contract_files import files_in
from lmcourse.support.locations import CHAPTERS
from lmcourse.support.notebook_file import Cell, as_cell, checked_exercises

_ALWAYS_THERE = {*dir(builtins), "display", "get_ipython", "In", "Out"}
_DEFINES_UNSEEN = re.compile(r"import \*|\bexec\(|\bglobals\(\)")
_LOCKED = {"schema_version": 3, "grade": False, "solution": False, "task": False, "locked": True}


def with_stand_ins(raws: Sequence[Any]) -> list[Any]:
    """Each gets a set-up cell, below the notebook's own."""
    cells = list(map(as_cell, raws))
    added = list(raws)
    for name, used_at, line in stand_ins(cells):
        first_code = next(at for at, cell in enumerate(cells) if cell.kind == "code")
        added.insert(min(first_code + 1, used_at), _set_up_cell(name, line))
    return added


def stand_ins(cells: Sequence[Cell]) -> Iterator[tuple[str, int, str]]:
    """From the bottom up: each name, the first cell that uses it, and the line that imports it."""
    tested = {name for cell in cells for name in checked_exercises(cell.source)}
    tested |= {cell.grade_id.removesuffix("-hidden") for cell in cells}
    for name, used_at in sorted(undefined_names(cells).items(), key=lambda pair: -pair[1]):
        if name not in tested and (line := _import_of(name)):
            yield name, used_at, line


def undefined_names(cells: Sequence[Cell]) -> dict[str, int]:
    """What no cell defines, with the first cell that uses it. Nothing, if that cannot be told."""
    used: dict[str, int] = {}
    defined = set(_ALWAYS_THERE)
    for at, cell in enumerate(cells):
        if cell.kind != "code" or "raises-exception" in cell.tags:
            continue
        if (names := _global_names(cell.source)) is None:
            return {}
        defined |= names[0]
        used = dict.fromkeys(sorted(names[1]), at) | used
    return {name: at for name, at in used.items() if name not in defined}


@lru_cache(maxsize=1024)
def _global_names(code: str) -> tuple[frozenset[str], frozenset[str]] | None:
    """Those that it binds, and those that it reads."""
    try:
        top = symtable.symtable(re.sub(r"(?m)^(!|%(matplotlib|pip)\b).*", "", code), "cell", "exec")
    except (SyntaxError, ValueError):
        return None
    if _DEFINES_UNSEEN.search(code):
        return None
    symbols = [symbol for symbol in _symbols_of(top) if symbol.is_global()]
    bound = (each for each in symbols if each.is_assigned() or each.is_imported())
    read = (each for each in symbols if each.is_referenced())
    return frozenset(each.get_name() for each in bound), frozenset(each.get_name() for each in read)


def _symbols_of(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (each for each in table.get_symbols() if not each.get_name().startswith("__"))
    for child in table.get_children():
        yield from _symbols_of(child)


def _import_of(exercise: str) -> str:
    """Nothing, unless it is one of ours whose reference students have."""
    for file in (file for file in files_in(CHAPTERS) if exercise in file.ids):
        contract = file.contract(exercise)
        module, name = place_of(contract.reference)
        if contract.is_reference_shipped and name.isidentifier():
            return f"from {module} import {name}" + (f" as {exercise}" if name != exercise else "")
    return ""


def _set_up_cell(name: str, line: str) -> dict[str, Any]:
    id = f"setup-{name}"
    return {
        "cell_type": "code",
        "id": id,
        "metadata": {"nbgrader": _LOCKED | {"grade_id": id}},
        "source": f"# You are not asked to write `{name}`. This is the course's own.\n{line}",
        "execution_count": None,
        "outputs": [],
    }
