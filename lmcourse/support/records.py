"""The JSON files of a course or a work folder. Each states its format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lmcourse.support.atomic_files import replace_file


class NewerFormatError(ValueError):
    pass


def save_record(path: Path, record: Mapping[str, Any], format: int = 1) -> None:
    replace_file(path, json.dumps({"format": format, **record}, indent=1).encode())


def load_record(path: Path, newest: int = 1) -> dict[str, Any]:
    """Empty if there is no such file."""
    return load_with_format(path, newest)[0]


def load_with_format(path: Path, newest: int) -> tuple[dict[str, Any], int]:
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        format = record.pop("format")
        is_newer = format > newest
    except (FileNotFoundError, NotADirectoryError):
        return {}, 1
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged. Restore it from a backup.") from error
    if is_newer:
        raise NewerFormatError(f"{path} was written by a newer lmcourse. Upgrade this one.")
    return record, format
