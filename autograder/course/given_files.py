"""Of the files beside a source notebook, students are given those that their notebook names."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from lmcourse.support.notebook_file import Cell


def given_files(files: Mapping[str, bytes], released: Sequence[Cell]) -> dict[str, bytes]:
    text = "\n".join(cell.source for cell in released)
    return {name: raw for name, raw in files.items() if _is_named(PurePosixPath(name), text)}


def _is_named(path: PurePosixPath, text: str) -> bool:
    """By its path, by its folder as in `data/*.txt`, or as a module that is imported."""
    patterns = [rf"{re.escape(str(path))}(?![\w/-]|\.\w)"]
    patterns += [rf"{re.escape(str(folder))}/(?![\w.-])" for folder in path.parents[:-1]]
    if len(path.parts) > 1:  # as in Path("data") / "stop.txt"
        patterns.append(rf"""["']{re.escape(path.name)}["']""")
    if path.suffix == ".py":
        module = re.escape(path.parts[0].removesuffix(".py"))
        patterns.append(rf"(?m:^ *(from|import) (\w+, *)*{module}\b)")
    return any(re.search(rf"(?<![\w.-]){pattern}", text) for pattern in patterns)
