"""A quiz as files: pages to print, and the same questions for an LMS."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from autograder.quizzes.oral_sheets import Sheet
from autograder.quizzes.papers import Paper
from autograder.shipping.zips import zip_bytes
from autograder.templating import render
from lmcourse.support.atomic_files import replace_file

PAPER_FILES = r"(paper|key)-\d+\.html|qti\.zip|moodle\.xml"
ORAL_FILES = r"oral-(sheets|key)\.html|oral/[^/]+\.html"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def paper_files(papers: Sequence[Paper]) -> dict[str, bytes]:
    files = {}
    for paper in papers:
        files[f"paper-{paper.version}.html"] = _filled("paper.html", paper=paper)
        files[f"key-{paper.version}.html"] = _filled("key.html", paper=paper)
    title = papers[0].title
    questions = list(zip(*(paper.items for paper in papers)))
    files["moodle.xml"] = _filled("moodle.xml", title=title, questions=questions)
    # An LMS takes a quiz with an id that it knows for a new edition of that quiz.
    id = "q" + hashlib.sha256(files["moodle.xml"]).hexdigest()[:16]
    package = {
        "imsmanifest.xml": _filled("imsmanifest.xml", id=id),
        f"{id}/{id}.xml": _filled("qti.xml", id=id, title=title, questions=questions),
    }
    return files | {"qti.zip": zip_bytes(package)}


def oral_files(title: str, sheets: Sequence[Sheet]) -> dict[str, bytes]:
    files = {
        f"oral/{sheet.student.id}.html": _filled("oral.html", title=title, sheets=[sheet])
        for sheet in sheets
    }
    files["oral-sheets.html"] = _filled("oral.html", title=title, sheets=sheets)
    files["oral-key.html"] = _filled("oral_key.html", title=title, sheets=sheets)
    return files


def write_files(folder: Path, files: Mapping[str, bytes], kind: str) -> Path | None:
    """Another quiz of that kind is first moved aside whole, as it may have been sat. Says where."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder for the quiz.")
    there = {path.relative_to(folder).as_posix(): path for path in _files_in(folder)}
    earlier = {name: path for name, path in there.items() if re.fullmatch(kind, name)}
    shelf = None
    if any(path.read_bytes() != files.get(name) for name, path in earlier.items()):
        shelves = (folder / f"earlier-{number}" for number in count(1))
        shelf = next(path for path in shelves if not path.exists())
        for name, path in earlier.items():
            (shelf / name).parent.mkdir(parents=True, exist_ok=True)
            path.rename(shelf / name)
    for name, content in files.items():
        replace_file(folder / name, content)
    return shelf


def _files_in(folder: Path) -> list[Path]:
    return [path for path in [*folder.glob("*"), *folder.glob("oral/*")] if path.is_file()]


def _filled(template: str, **values: Any) -> bytes:
    text = render("autograder.quizzes", template, **values).decode()
    return _NOT_IN_XML.sub("\ufffd", text).encode()
