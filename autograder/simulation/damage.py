"""What befalls a notebook on its way to the instructor. Each gives the files handed in."""

import json
from collections.abc import Callable
from copy import deepcopy

from autograder.simulation.answers import NAME, Notebook
from lmcourse.support.notebook_file import as_cell

Files = dict[str, bytes]
FILE = f"{NAME}.ipynb"


def as_saved(notebook: Notebook, name: str = FILE, encoding: str = "utf-8") -> Files:
    return {name: json.dumps(notebook, indent=1, ensure_ascii=False).encode(encoding)}


def code_cell(source: str) -> Notebook:
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def position(notebook: Notebook, grade_id: str) -> int:
    return [as_cell(cell).grade_id for cell in notebook["cells"]].index(grade_id)


def _with_cells(notebook: Notebook, at: int, *cells: Notebook) -> Notebook:
    return {**notebook, "cells": [*notebook["cells"][:at], *cells, *notebook["cells"][at:]]}


def _with_answer(notebook: Notebook, grade_id: str, source: str) -> Notebook:
    changed = deepcopy(notebook)
    changed["cells"][position(notebook, grade_id)]["source"] = source
    return changed


def _duplicated(notebook: Notebook) -> Files:
    at = position(notebook, "prune")
    stub = "def prune(counts, min_count):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    return as_saved(_with_cells(notebook, at + 1, {**notebook["cells"][at], "source": stub}))


def _stripped(notebook: Notebook) -> Files:
    cells = [{**cell, "metadata": {}, "id": str(n)} for n, cell in enumerate(notebook["cells"])]
    return as_saved({**notebook, "cells": cells, "metadata": {}})


def _with_experiments(notebook: Notebook) -> Files:
    strays = ["%pip install nltk", "name = input()", "while True:\n    pass", "exit()"]
    return as_saved(_with_cells(notebook, position(notebook, "prune"), *map(code_cell, strays)))


def _answering(grade_id: str, source: str) -> Callable[[Notebook], Files]:
    return lambda notebook: as_saved(_with_answer(notebook, grade_id, source))


def _two_versions(notebook: Notebook) -> Files:
    other = _with_answer(notebook, "prune", "def prune(counts, min_count):\n    return counts")
    return as_saved(notebook) | as_saved(other, f"{NAME} final.ipynb")


DAMAGE: dict[str, Callable[[Notebook], Files]] = {
    "duplicated-cell": _duplicated,
    "no-metadata": _stripped,
    "renamed-utf16": lambda notebook: as_saved(notebook, f"{NAME} (1).ipynb", "utf-16"),
    "stray-experiments": _with_experiments,
    "syntax-error": _answering("truncate", "def truncate(history, order)\n    return ()"),
    "kills-python": _answering(
        "prune", "import os\n\ndef prune(counts, min_count):\n    os._exit(1)"
    ),
    "calls-the-reference": _answering("prune", "prune = markov.prune"),
    "html-in-prose": _answering(
        "two_failures", "After <s> comes <script>alert(1)</script>, I think."
    ),
    "cut-off": lambda notebook: {FILE: as_saved(notebook)[FILE][:20_000]},
    "empty-file": lambda notebook: {FILE: b""},
    "two-versions": _two_versions,
}
