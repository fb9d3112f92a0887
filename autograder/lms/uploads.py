"""Read from the names in a download which LMS made it, and who uploaded each file when."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

from autograder.lms.downloads import Entry
from autograder.students.people import Identity

System = Literal["canvas", "moodle", "blackboard", "brightspace", "folders"]

# In the order in which they are tried. The prefix is what a file that goes back must start with.
_PATTERNS: dict[System, re.Pattern[str]] = {
    "moodle": re.compile(
        r"(?P<prefix>(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_))"
        r"(?P<file>.+)"
    ),
    "blackboard": re.compile(
        r"(?P<prefix>(?P<id>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))"
    ),
    "brightspace": re.compile(
        r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>[^/]+?) - "
        r"(?P<time>(?:(?! - )[^/])*?\d{4}[^/]*?)(?: - |/))(?P<file>.+)"
    ),
    "canvas": re.compile(  # whose attachment id is never a chapter's number, such as 04
        r"(?P<prefix>(?:(?P<first>LATE_)?anon_(?P<anon>[^\W_]+)"
        r"|(?P<name>[^/]*?)_(?P<late>(?:LATE|late)_)?(?P<id>\d+))"
        r"_(?:(?P<serial>(?!0\d_)\d+)_|(?=(?:link|text)\.html$)))(?P<file>[^/]+)"
    ),
}
_MAX_WRAPPERS = 3
_WORK = (".ipynb", ".zip", ".py")


@dataclass(frozen=True)
class Upload:
    entry: Entry
    who: Identity
    file: str  # its name without the LMS's part. Empty for Blackboard's receipt
    prefix: str = ""
    time: str = ""
    serial: int = 0  # Canvas's attachment id, which grows with time
    late: bool = False
    anonymous: bool = False


@dataclass(frozen=True)
class Recognised:
    system: System
    uploads: list[Upload]
    strays: list[Entry]


def recognise(
    entries: Sequence[Entry],
    name: str,
    assignments: Collection[str],
    only: System | None = None,
) -> Recognised:
    for depth in range(_MAX_WRAPPERS):
        paths = [(entry, entry.path.split("/", depth)[-1]) for entry in entries]
        for system, pattern in _PATTERNS.items():
            matches = [(entry, pattern.fullmatch(path)) for entry, path in paths]
            uploads = [_upload(system, entry, match) for entry, match in matches if match]
            strays = [entry for entry, match in matches if not match]
            if uploads and (only == system or (not only and _is_likely(uploads, strays, depth))):
                is_index = system == "brightspace"
                strays = [e for e in strays if not (is_index and e.path.endswith("index.html"))]
                return Recognised(system, _without_blind_names(uploads), strays)
    if only not in (None, "folders"):
        raise ValueError(f"No file is named as {only} names them. Try again without --lms.")
    return _plain(entries, name, {assignment.casefold() for assignment in assignments})


def _without_blind_names(uploads: list[Upload]) -> list[Upload]:
    """Under blind marking Moodle calls everybody Participant, in the instructor's language."""
    people = {upload.who for upload in uploads if "participant" in dict(upload.who.keys)}
    if len(people) > 1 and len({who.name for who in people}) == 1:
        return [replace(upload, who=replace(upload.who, name="")) for upload in uploads]
    return uploads


def _is_likely(uploads: list[Upload], strays: list[Entry], depth: int) -> bool:
    """Students' own names for files, such as lab_2026_3_final.ipynb, can look like Canvas's."""
    wrappers = {tuple(upload.entry.path.split("/")[:depth]) for upload in uploads}
    people = {upload.who for upload in uploads if upload.serial}
    has_own_ids = 2 * len({who.keys for who in people}) > len(people) or not people
    rivals = sum(entry.path.lower().endswith(_WORK) for entry in strays)
    return len(wrappers) == 1 and has_own_ids and 3 * len(uploads) >= rivals


def _upload(system: System, entry: Entry, match: re.Match[str]) -> Upload:
    parts = {group: text or "" for group, text in match.groupdict().items()}
    kind = "participant" if system == "moodle" else "lms"
    name, id = ("anon", parts["anon"]) if parts.get("anon") else (parts.get("name"), parts["id"])
    time = parts.get("time", "")
    if system == "blackboard":
        time = f"{time[:10]} {time[11:].replace('-', ':')}"
    # A colon cannot be in a file's name, so Brightspace writes 1159 PM.
    time = re.sub(r"(?i)(\d{4}.* \d\d?)[_-]?(\d\d\s*(?:[AP]M)?)$", r"\1:\2", time)
    return Upload(
        entry,
        Identity(name or "", ((kind, id),) if id else ()),  # Moodle's default group has no id
        parts["file"],
        parts["prefix"] + ("_" if system == "blackboard" else ""),
        time,
        int(parts.get("serial") or 0),
        late=bool(parts.get("late") or parts.get("first")),
        anonymous=bool(parts.get("anon")),
    )


def with_usernames(download: Recognised, is_login: Callable[[str], bool]) -> Recognised:
    """Blackboard joins title and username with `_`, and either may hold more of them."""
    if download.system != "blackboard":
        return download
    uploads, strays = download.uploads, download.strays
    names = dict(filter(None, (_on_receipt(upload) for upload in uploads if not upload.file)))
    heads = {upload.who.keys[0][1] for upload in uploads}

    def fit(title: str) -> tuple[int, int, int]:
        logins = [head.removeprefix(title) for head in heads if head.startswith(title)]
        return sum(login in names or is_login(login) for login in logins), len(logins), len(title)

    titles = {head[: found.end()] for head in heads for found in re.finditer("_(?=.)", head)}
    title = max(sorted(titles), key=fit, default="")
    named = []
    for upload in uploads:
        if (head := upload.who.keys[0][1]).startswith(title):
            login = head.removeprefix(title)
            named.append(replace(upload, who=Identity(names.get(login, ""), (("login", login),))))
        else:
            strays = [*strays, upload.entry]
    return Recognised("blackboard", named, strays)


def _on_receipt(receipt: Upload) -> tuple[str, str] | None:
    """The username and the name, from a first line such as `Name: Jane Doe (jdoe)`."""
    try:
        with receipt.entry.open() as file:
            line = file.readline(300).decode(errors="replace")
    except Exception:  # a damaged zip raises errors of many kinds, and a receipt is only a help
        return None
    found = re.search(r": *(.*?) *\(([^()]+)\)\s*$", line)
    return (found[2], found[1]) if found else None


def _plain(entries: Sequence[Entry], name: str, assignments: set[str]) -> Recognised:
    """STUDENT/file, STUDENT/NAME/file, or a notebook that is named after its student."""
    paths = {entry.path: entry.path.split("/") for entry in entries}
    while _is_wrapped(list(paths.values()), assignments):
        paths = {path: parts[1:] or parts for path, parts in paths.items()}
    uploads, strays = [], []
    for entry in entries:
        label, *inside = paths[entry.path]
        if not inside:
            stem = re.sub(rf"(?i){re.escape(name)}|\(\d+\)$", "", PurePosixPath(label).stem)
            inside = [label]
            label = stem.strip(" _-.") if label.lower().endswith(_WORK) else ""
        elif len(inside) > 1 and inside[0].casefold() in assignments:
            assignment, *inside = inside
            label = label if assignment.casefold() == name.casefold() else ""
        if label:
            uploads.append(Upload(entry, Identity(label), "/".join(inside)))
        else:
            strays.append(entry)
    return Recognised("folders", uploads, strays)


def _is_wrapped(paths: list[list[str]], assignments: set[str]) -> bool:
    """Whether the one folder that holds the work is a class's, and not a student's."""
    work = [parts for parts in paths if parts[-1].lower().endswith((".ipynb", ".zip"))]
    if len({parts[0] for parts in work}) != 1 or min(map(len, work)) < 2:
        return False
    below = {PurePosixPath(parts[1]).stem.casefold() for parts in work}
    own = {name for name in below if name.startswith(tuple(assignments))}
    is_named_for_all = work[0][0].casefold() in {"submitted", "submissions", *assignments}
    return len(below - own) > 1 or is_named_for_all
