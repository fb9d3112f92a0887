"""The JSON files of a course or a work folder. Each has a format version, and is written whole."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1


class NewerFormatError(ValueError):
    pass


def save_record(path: Path, record: Mapping[str, Any]) -> None:
    replace_file(path, json.dumps({"format": FORMAT_VERSION, **record}, indent=1).encode())


def load_record(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = record.pop("format") > FORMAT_VERSION
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged. Restore it from a backup.") from error
    if is_newer:
        raise NewerFormatError(f"{path} was written by a newer lmcourse. Upgrade this one.")
    return record


def replace_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name the file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.part")
    unfinished.write_bytes(content)
    if os.name == "nt":
        with suppress(FileNotFoundError):
            path.chmod(0o644)  # nbgrader leaves its files read-only
    unfinished.replace(path)


def set_aside(folder: Path, shelf: Path) -> Path:
    """Move a folder to the next free number on a shelf, so that replacing it loses nothing."""
    shelf.mkdir(parents=True, exist_ok=True)
    number = 1
    while (shelf / str(number)).exists():
        number += 1
    return folder.rename(shelf / str(number))
