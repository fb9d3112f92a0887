"""What one student uploaded, sorted into attempts that are ready to be filed."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from autograder.course.folder_contents import TIMESTAMP_FILE
from autograder.course.times import now
from autograder.lms.downloads import Entry
from autograder.lms.uploads import Upload
from autograder.students.attempts import Receipt, digest_of_files

_MAX_NAME = 60  # characters, so that even four bytes for each fit any file system
_MAX_STAMP = 1000


@dataclass(frozen=True)
class Delivery:
    files: dict[str, Entry]  # by the name to file each under
    receipt: Receipt
    written_time: datetime | None  # as the LMS gave it


def deliveries_of(
    uploads: Sequence[Upload], read_time: Callable[[str], datetime], team: str = ""
) -> list[Delivery]:
    """Every file is read, which also shows that none is damaged."""
    by_time = defaultdict(list)
    for upload in sorted(uploads, key=lambda upload: upload.serial):
        by_time[upload.time, upload.late].append(upload)
    return [
        _delivery(version, read_time(time) if time else None, team)
        for (time, _), together in by_time.items()
        for version in _versions([upload for upload in together if upload.file] or together)
    ]


def may_be_notebook(file: str) -> bool:
    return re.search(r"\.(ipynb|zip)\b|(^|/)\d\d_[^/]*\.py$", file.lower()) is not None


def _versions(uploads: list[Upload]) -> list[list[Upload]]:
    """Beside x.ipynb, Canvas's x-1.ipynb is that file uploaded again. Other files go with both."""
    for first in (upload for upload in uploads if upload.serial and may_be_notebook(upload.file)):
        path = PurePosixPath(first.file)
        copy = re.compile(rf"{re.escape(path.stem)}(-\d+)*{re.escape(path.suffix)}")
        copies = [u for u in uploads if u.serial >= first.serial and copy.fullmatch(u.file)]
        if len(copies) > 1:
            return [[u for u in uploads if u is kept or u not in copies] for kept in copies]
    return [uploads]


def _delivery(uploads: list[Upload], time: datetime | None, team: str) -> Delivery:
    files: dict[str, Entry] = {}
    for upload in uploads:
        name = _safe(upload)
        while name.casefold() in map(str.casefold, files):
            name = f"other/{name}"
        files[name] = upload.entry
    main = max(uploads, key=lambda upload: (may_be_notebook(upload.file), upload.serial))
    work = {name: (e.size, e.open) for name, e in files.items() if name != TIMESTAMP_FILE}
    try:
        digest = digest_of_files(work)
        stamp = main.time or _own_stamp(files)
    except Exception as error:  # a damaged zip raises errors of many kinds
        raise ValueError("It is damaged. Download it again.") from error
    receipt = Receipt(
        received=now().isoformat(),
        digest=digest,
        prefix=main.prefix,
        file=main.file,
        serial=main.serial,
        late=main.late,
        needs_time=main.late or "_assignsubmission_" in main.prefix,
        stamp=stamp,
        team=team,
        anonymous=main.anonymous,
    )
    return Delivery(files, receipt, time)


def _own_stamp(files: dict[str, Entry]) -> str:
    """What the instructor wrote in a plain folder."""
    if TIMESTAMP_FILE not in files:
        return ""
    with files[TIMESTAMP_FILE].open() as file:
        return file.read(_MAX_STAMP).decode(errors="replace").strip()


def _safe(upload: Upload) -> str:
    """A name that every system can store, and with which no student can set their own time."""
    parts = (upload.file or "receipt.txt").split("/")
    parts = [re.sub(r'[\x00-\x1f<>:"|?*\\]|^\.|[. ]$', "_", part) for part in parts]
    for at, part in enumerate(parts):
        if len(part) > _MAX_NAME:
            parts[at] = part[: _MAX_NAME - 10] + PurePosixPath(part).suffix[:10]
    if parts[0].casefold() == TIMESTAMP_FILE:
        parts[0] = f"own-{parts[0]}" if upload.prefix else TIMESTAMP_FILE
    return "/".join(parts)
