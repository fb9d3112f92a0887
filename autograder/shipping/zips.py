"""A zip of files that are held in memory."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from lmcourse.support.atomic_files import replace_file

Files = dict[str, bytes]  # by path


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    replace_file(path, zip_bytes(files))


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same zip. Those that start with #! can be run."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name, (2026, 1, 1, 0, 0, 0))
            entry.create_system = 3  # Unix, without which the mode is ignored
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
