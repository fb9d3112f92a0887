"""Bring a student's work folder up to date. A notebook with their writing never changes."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lmcourse.support.atomic_files import replace_file
from lmcourse.support.locations import NOTEBOOKS
from lmcourse.support.notebook_file import (
    Cell,
    as_cell,
    cells_of,
    edition_of,
    read_notebook,
    stated_edition,
)
from lmcourse.support.records import NewerFormatError, load_record, save_record

RECORD = ".lmcourse.json"
_HEADING = re.compile(r"^#+ (.*?)(?: \([^()]*\))?$", re.MULTILINE)
_MAX_SECTIONS = 6

Notebook = dict[str, Any]


def refresh(folder: Path) -> tuple[list[str], list[str]]:
    """Return the notebooks that were added, and the news of those that have another edition."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder to work in.")
    offered, added, news = _offered(folder), [], []
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        target, ours = folder / path.name, read_notebook(path)
        editions = offered.setdefault(path.stem, [])
        if not os.path.lexists(target):
            replace_file(target, path.read_bytes())
            added.append(path.name)
        elif stated_edition(ours) not in editions:  # so an older handout brings nothing back
            news += _offer(ours, target)
        if stated_edition(ours) not in editions:
            editions.append(stated_edition(ours))
        news += _copy_data(path.with_suffix(""), folder, offered)
    save_record(folder / RECORD, {"offered": offered})
    return added, news


def _copy_data(data: Path, folder: Path, offered: dict[str, list[str]]) -> list[str]:
    """The instructor's files for one notebook. One that the student has changed is kept."""
    news = []
    for path in sorted(filter(Path.is_file, data.rglob("*"))):
        name = path.relative_to(data).as_posix()
        target, versions = folder / name, offered.setdefault(f"./{name}", [])
        is_new = _digest(path) not in versions
        if is_new:
            versions.append(_digest(path))
        if not os.path.lexists(target) or (is_new and _digest(target) in versions):
            replace_file(target, path.read_bytes())
        elif is_new:
            news.append(f"Kept your {name}. The course's own is {path}")
    return news


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12] if path.is_file() else ""


def _offered(folder: Path) -> dict[str, list[str]]:
    try:
        return dict(load_record(folder / RECORD).get("offered", {}))
    except NewerFormatError:
        raise
    except ValueError:
        return {}  # at worst, an edition is offered twice


def _offer(ours: Notebook, target: Path) -> list[str]:
    copies = [target, *target.parent.glob(f"{target.stem} (edition *).ipynb")]
    try:
        latest = max(copies, key=lambda path: path.stat().st_mtime)
        theirs = read_notebook(latest)
    except (OSError, ValueError):
        return []
    old = cells_of(theirs)
    changes = _changes(old, cells_of(ours))
    if stated_edition(theirs) == stated_edition(ours) or not (changes or stated_edition(theirs)):
        return []
    if edition_of(old) == stated_edition(theirs):
        replace_file(latest, _saved(ours))
        return [f"Updated {latest.name}, which you had not written in.", *changes]
    number = len(copies) + 1
    while os.path.lexists(new := target.with_stem(f"{target.stem} (edition {number})")):
        number += 1
    replace_file(new, _saved(_with_work(ours, theirs)))
    told = f"{latest.name} has a new edition. Yours is untouched, and your answers are also in"
    return [f"{told} {new.name}: go on there.", *changes]


def _changes(old: Sequence[Cell], new: Sequence[Cell]) -> list[str]:
    asked, now = ([cell.grade_id for cell in cells if cell.is_answer] for cells in (old, new))
    texts, sections, heading = {cell.source for cell in old}, [], "the opening"
    for cell in new:
        headings = _HEADING.findall(cell.source) if cell.kind == "markdown" else []
        if cell.source not in texts and not cell.is_answer:
            sections += headings or [heading]
        heading = [heading, *headings][-1]
    sections = list(dict.fromkeys(sections))
    if len(sections) > _MAX_SECTIONS:
        sections[_MAX_SECTIONS - 1 :] = [f"and {len(sections) - _MAX_SECTIONS + 1} more sections"]
    kinds = {
        "New to answer": [name for name in now if asked and name not in asked],
        "No longer asked": [name for name in asked if name not in now],
        "Changed": sections,
    }
    return [f"  {kind}: {'; '.join(names)}" for kind, names in kinds.items() if names]


def _with_work(ours: Notebook, theirs: Notebook) -> Notebook:
    """The new edition with their answers, and their own cells after the same neighbours."""
    # An answer that an instructor has added in JupyterLab has an id other than its grade id.
    groups = {as_cell(raw).grade_id or raw["id"]: [raw] for raw in ours["cells"]}
    texts = {cell.source for cell in cells_of(ours)}
    answers = {cell.grade_id for cell in cells_of(ours) if cell.is_answer}
    neighbour = next(iter(groups))
    for number, cell in enumerate(cells_of(theirs)):
        mark = cell.grade_id or cell.id
        neighbour = mark if mark in groups else neighbour
        if cell.grade_id in answers:
            answers.remove(cell.grade_id)
            stub = groups[mark][0]
            groups[mark][0] = _raw(cell) | {"id": stub["id"], "metadata": stub["metadata"]}
        elif cell.source.strip() and cell.source not in texts and not _is_the_courses(cell):
            groups[neighbour].append(_raw(cell) | {"id": f"own-{number}"})
    return ours | {"cells": [cell for group in groups.values() for cell in group]}


def _is_the_courses(cell: Cell) -> bool:
    return cell.is_as_released or cell.is_test


def _raw(cell: Cell) -> dict[str, Any]:
    raw: dict[str, Any] = {"cell_type": cell.kind, "metadata": {}, "source": cell.source}
    if cell.kind == "code":
        return raw | {"outputs": [], "execution_count": None}
    return raw | ({"attachments": cell.attachments} if cell.attachments else {})


def _saved(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"
