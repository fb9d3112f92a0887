"""Of all that one student uploaded, the attempt that counts."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from autograder.intake.files import TIMESTAMP_FILE
from autograder.lms.downloads import Entry
from autograder.lms.uploads import Upload

_MAX_NAME = 60  # characters, so that even four bytes for each fit any file system


@dataclass(frozen=True)
class Attempt:
    files: dict[str, Entry]
    time: datetime | None
    serial: int
    late: bool
    prefix: str
    remarks: list[str]

    def digest(self) -> str:
        """Reading every file also shows that none is damaged."""
        digest = hashlib.sha256()
        for name, entry in sorted(self.files.items()):
            digest.update(f"{name}\0{entry.size}\0".encode())
            with entry.open() as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        return digest.hexdigest()


def latest_attempt(uploads: Sequence[Upload], read_time: Callable[[str], datetime]) -> Attempt:
    """The last one with a notebook: a file that is sent after it does not replace it."""
    attempts = defaultdict(list)
    for upload in [upload for upload in uploads if upload.file] or uploads:
        attempts[read_time(upload.time) if upload.time else datetime.min, upload.late].append(
            upload
        )
    whole = [when for when, files in attempts.items() if any(map(_may_be_notebook, files))]
    time, late = chosen = max(whole or attempts)
    # Canvas adds -1 to the name of a file that is uploaded again.
    in_order = sorted(attempts[chosen], key=lambda upload: upload.serial)
    kept = list({_original(u.file) if u.serial else u.entry: u for u in in_order}.values())
    remarks = []
    if earlier := sum(when < chosen for when in attempts) + len(in_order) - len(kept):
        remarks.append(f"kept the latest of {earlier + 1} attempts")
    if after := [u.file for when, files in attempts.items() if when > chosen for u in files]:
        remarks.append(f"left out {', '.join(after)}, sent later without a notebook")
    files: dict[str, Entry] = {}
    for upload in kept:
        name = _safe(upload)
        while name.casefold() in map(str.casefold, files):
            name = f"other/{name}"
        files[name] = upload.entry
    last = max(kept, key=lambda upload: (_may_be_notebook(upload), upload.serial))
    known = None if time == datetime.min else time
    return Attempt(files, known, last.serial, late, last.prefix, remarks)


def _may_be_notebook(upload: Upload) -> bool:
    return re.search(r"\.(ipynb|zip)\b|(^|/)\d\d_[^/]*\.py$", upload.file.lower()) is not None


def _original(file: str) -> str:
    return re.sub(r"(-\d+| ?\(\d+\))+(?=\.\w+$)", "", file.casefold())


def _safe(upload: Upload) -> str:
    """A name that every system can store, and with which no student can set their own time."""
    parts = (upload.file or "receipt.txt").split("/")
    parts = [re.sub(r'[\x00-\x1f<>:"|?*\\]|^\.|[. ]$', "_", part) for part in parts]
    for at, part in enumerate(parts):
        if len(part) > _MAX_NAME:
            parts[at] = part[: _MAX_NAME - 10] + PurePosixPath(part).suffix[:10]
    if upload.prefix and parts[0].casefold() == TIMESTAMP_FILE:
        parts[0] = f"own-{parts[0]}"
    return "/".join(parts)
