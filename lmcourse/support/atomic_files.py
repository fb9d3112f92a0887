"""The one way in which a file is written: whole, or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def replace_file(path: Path, content: bytes, *, private: bool = False) -> None:
    """Write a file, and any folder that it needs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, private=private) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name the file to write.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}. Make it, or choose another.")
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()  # a link stays a link
    unfinished = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        unfinished.touch(0o600 if private else 0o666, exist_ok=False)
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            mode = stat.S_IMODE(path.stat().st_mode) | stat.S_IWUSR
            unfinished.chmod(mode)
            if os.name == "nt":
                path.chmod(mode)  # Windows replaces no file that is read-only
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
