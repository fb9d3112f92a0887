"""The files of a submission, and the notebooks among them."""

import codecs
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.books.result import Status
from autograder.course.folder_contents import MAX_FILES, is_clutter, readable_name, work_files
from autograder.course.limits import Limits
from lmcourse.answers.scripts import script_cells
from lmcourse.support.notebook_file import Cell, cells_of, parse_notebook, stated_edition
from lmcourse.support.text_files import EmptyFileError, decode_text

MAX_CELLS = 5000
_CONFLICT = re.compile(r"^(<{7}|\|{7}|={7}|>{7})(?: .*)?$\n?", re.MULTILINE)


class IntakeError(Exception):
    """There is nothing that could fairly be scored."""

    def __init__(self, status: Status, cause: str) -> None:
        super().__init__(cause)
        self.status = status


@dataclass(frozen=True)
class Candidate:
    """A file that reads as a notebook."""

    file: str
    cells: list[Cell]
    repairs: list[str]
    is_script: bool = False
    edition: str = ""
    python: tuple[int, ...] = ()  # the version that last ran it, if it says


@dataclass
class Contents:
    candidates: list[Candidate] = field(default_factory=list)
    problems: list[IntakeError] = field(default_factory=list)  # of files that look like notebooks
    others: dict[str, bytes] = field(default_factory=dict)  # which an answer may import or read
    names: list[str] = field(default_factory=list)  # of all that are no notebooks


def read_folder(folder: Path, limits: Limits) -> Contents:
    contents = Contents()
    room = limits.bytes_of("disk") // 2
    for name, raw in _contents(folder, limits, contents.problems):
        try:
            candidates = _candidates(name, raw, limits)
        except IntakeError as problem:
            contents.problems.append(problem)
            candidates = []
        contents.candidates += candidates
        if not candidates:
            contents.names.append(name)
        if len(raw) <= room and all(candidate.is_script for candidate in candidates):
            contents.others[name] = raw
            room -= len(raw)
    return contents


def _contents(
    folder: Path, limits: Limits, problems: list[IntakeError]
) -> Iterator[tuple[str, bytes]]:
    """Each file, and each file of a zip, smallest first and as far as the limit allows."""
    paths = work_files(folder)
    if len(paths) > MAX_FILES:
        cause = f"The folder holds more than {MAX_FILES} files. Leave only the notebook."
        raise IntakeError(Status.TOO_LARGE, cause)
    room = limits.bytes_of("file")

    def fits(name: str, size: int) -> bool:
        nonlocal room
        if size > room:
            cause = f"{name} is over {limits.size_limit('file')}. Clear its outputs."
            problems.append(IntakeError(Status.TOO_LARGE, cause))
            return False
        room -= size
        return True

    for path in sorted(paths, key=lambda path: path.stat().st_size):
        name = readable_name(path.relative_to(folder).as_posix())
        try:
            if path.suffix.lower() == ".zip" or _starts_as_zip(path):
                with zipfile.ZipFile(path) as archive:
                    for member in _members(archive):
                        if fits(f"{name}/{member.filename}", member.file_size):
                            with archive.open(member) as file:
                                yield f"{name}/{member.filename}", file.read(member.file_size)
            elif fits(name, path.stat().st_size):
                yield name, path.read_bytes()
        except Exception as error:  # a damaged zip raises errors of many kinds
            cause = f"{name} cannot be opened ({type(error).__name__}). Ask for it again."
            problems.append(IntakeError(Status.UNREADABLE, cause))


def _starts_as_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".ipynb" and file.read(4) == b"PK\x03\x04"


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    def is_plain(name: str) -> bool:
        # The clutter pattern also catches "..".
        parts = re.split(r"[/\\]", name)
        return all(part and ":" not in part and not is_clutter(part) for part in parts)

    members = [member for member in archive.infolist()[:MAX_FILES] if is_plain(member.filename)]
    return sorted(members, key=lambda member: member.file_size)


def _candidates(name: str, raw: bytes, limits: Limits) -> list[Candidate]:
    suffixes = [suffix.lower() for suffix in PurePosixPath(name).suffixes]
    start = raw[:4000].replace(b"\0", b"")
    is_json = re.match(rb"[\xef\xbb\xbf\xff\xfe\s]*[{<]", start) is not None
    is_notebook = is_json and re.search(rb'"(cells|nbformat|cell_type)"\s*:', start) is not None
    if not (is_notebook or ".py" in suffixes or suffixes[-1:] == [".ipynb"]):
        return []
    try:
        text = decode_text(raw, name)
        repairs = _encoding_repairs(raw)
        if not is_json and re.search(r"^(def|class|import|from) \w", text[:200_000], re.MULTILINE):
            if len(text) > 2 * limits.bytes_of("code"):
                raise IntakeError(Status.TOO_LARGE, f"{name} is over {limits.size_limit('code')}.")
            repairs.append("Read a Python script as the notebook.")
            return [Candidate(name, _counted(script_cells(text), name), repairs, is_script=True)]
        if not is_notebook and ".py" in suffixes:
            return []
        if "<<<<<<<" not in text or not _CONFLICT.search(text):
            return [_notebook(name, text, repairs)]
        repairs.append("Resolved merge conflicts, which do not touch the answers.")
        return [_notebook(name, side, repairs) for side in _sides(text)]
    except ValueError as error:
        if not is_notebook and ".py" in suffixes:
            return []
        status = Status.EMPTY if isinstance(error, EmptyFileError) else Status.UNREADABLE
        raise IntakeError(status, str(error)) from error


def _notebook(name: str, text: str, repairs: list[str]) -> Candidate:
    notebook = parse_notebook(text, name)
    match notebook:
        case {"metadata": {"kernelspec": {"name": kernel}}} if kernel != "python3":
            repairs = [*repairs, "Used the course's Python in place of the notebook's kernel."]
    _counted(notebook["cells"], name)
    edition = stated_edition(notebook)
    return Candidate(name, cells_of(notebook), repairs, edition=edition, python=_python(notebook))


def _python(notebook: Mapping[str, Any]) -> tuple[int, ...]:
    match notebook:
        case {"metadata": {"language_info": {"version": str(version)}}}:
            return tuple(map(int, re.findall(r"\d{1,3}", version)[:2]))
    return ()


def _counted(cells: list[Cell], name: str) -> list[Cell]:
    if len(cells) > MAX_CELLS:
        raise IntakeError(Status.TOO_LARGE, f"{name} is over the limit of {MAX_CELLS} cells.")
    return cells


def _encoding_repairs(raw: bytes) -> list[str]:
    if b"\0" in raw[:100]:
        return ["Read the file as UTF-16."]
    return ["Skipped a byte order mark."] if raw.startswith(codecs.BOM_UTF8) else []


def _sides(text: str) -> list[str]:
    """The two files that git could not merge."""
    common, *marked = _CONFLICT.split(text)
    pieces = [(">", common), *((mark[0], piece) for mark, piece in zip(marked[::2], marked[1::2]))]
    return ["".join(piece for mark, piece in pieces if mark in side) for side in ("><", ">=")]
