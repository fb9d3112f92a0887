"""The files that count in a folder, and their digest."""

import hashlib
import os
import re
from pathlib import Path

from autograder.course.limits import Limits

TIMESTAMP_FILE = "timestamp.txt"
MAX_FILES = 1000
_CLUTTER = re.compile(r"\.|__MACOSX$|__pycache__$|(Thumbs\.db|desktop\.ini)$")


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or one that a system leaves behind."""
    return _CLUTTER.match(name) is not None


def list_files(folder: Path) -> list[Path]:
    """Links are left out: one could lead to the solutions."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        paths = (Path(parent, name) for name in sorted(names) if not is_clutter(name))
        found += [path for path in paths if not path.is_symlink() and path.is_file()]
        if len(found) > MAX_FILES:
            break
    return found


def work_files(folder: Path) -> list[Path]:
    return [path for path in list_files(folder) if path != folder / TIMESTAMP_FILE]


def folder_digest(folder: Path, limits: Limits) -> str:
    """Of the work alone: a new time changes no test's verdict."""
    return files_digest(folder, work_files(folder), limits)


def files_digest(folder: Path, paths: list[Path], limits: Limits) -> str:
    digest, room = hashlib.sha256(), 2 * limits.bytes_of("file")
    for path in paths:
        digest.update(os.fsencode(path.relative_to(folder).as_posix()) + b"\0")
        try:
            room -= (size := path.stat().st_size)
            digest.update(b"%d\0" % size)
            if room >= 0:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError:
            digest.update(b"unreadable")
    return digest.hexdigest()


def readable_name(name: str) -> str:
    """A file's name as text, though an old zip may have left it in another encoding."""
    raw = os.fsencode(name)
    try:
        return raw.decode()
    except UnicodeError:
        return raw.decode("latin-1")
