"""The files of a download, which is a zip or a folder. An unsafe one is refused whole."""

import io
import os
import re
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from autograder.course.folder_contents import is_clutter, readable_name
from autograder.course.limits import Limits

MAX_ENTRIES = 50_000
_IS_ENCRYPTED, _IS_UTF8 = 0x1, 0x800


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    open: Callable[[], IO[bytes]]


@contextmanager
def open_download(source: Path, limits: Limits) -> Iterator[list[Entry]]:
    if not source.exists():
        raise FileNotFoundError(f"There is no file or folder {source.absolute()}. Check its name.")
    if source.is_dir():
        yield _checked(_in_folder(source), source, limits)
        return
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, UnicodeError, NotImplementedError) as error:
        raise ValueError(
            f"{source.name} is not a zip, or is cut off. Download it again, or name a folder."
        ) from error
    with archive:
        yield _checked(_in_zip(archive, source.name), source, limits)


def _checked(found: Iterator[Entry], source: Path, limits: Limits) -> list[Entry]:
    entries = list(islice(found, MAX_ENTRIES + 1))
    cure = "Nothing was imported. Split it"
    if len(entries) > MAX_ENTRIES:
        raise ValueError(f"{source.name} holds over {MAX_ENTRIES:,} files. {cure}.")
    if sum(entry.size for entry in entries) > limits.bytes_of("download"):
        raise ValueError(
            f"{source.name} unpacks to more than {limits.size_limit('download')}. "
            f"{cure}, or raise c.Limits.download_megabytes."
        )
    wanted = [entry for entry in entries if not any(map(is_clutter, entry.path.split("/")))]
    if not wanted:
        raise ValueError(f"{source.name} holds no files. Download the submissions again.")
    return sorted(wanted, key=lambda entry: entry.path)


def _in_folder(folder: Path) -> Iterator[Entry]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(name)]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not path.is_symlink():  # a link could lead to the solutions
                name = readable_name(path.relative_to(folder).as_posix())
                yield Entry(_composed(name), path.stat().st_size, partial(io.FileIO, path))


def _in_zip(archive: zipfile.ZipFile, name: str) -> Iterator[Entry]:
    for member in archive.infolist():
        path = member.filename.replace("\\", "/")
        if not member.flag_bits & _IS_UTF8:
            with suppress(UnicodeError):  # many programs write UTF-8 without saying so
                path = path.encode("cp437").decode()
        escapes = ".." in path.split("/") or re.match(r"/.|[A-Za-z]:", path)
        if escapes or stat.S_ISLNK(member.external_attr >> 16):
            raise ValueError(
                f"{name} holds the unsafe path {path!r}, which is a link or leads out of its "
                "folder. Nothing was imported. Download it again from the LMS."
            )
        if member.flag_bits & _IS_ENCRYPTED:
            raise ValueError(f"{name} has a password. Unpack it, and import the folder.")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if parts and not path.endswith("/"):
            yield Entry(_composed("/".join(parts)), member.file_size, partial(archive.open, member))


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)
