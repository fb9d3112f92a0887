"""`lmgrade init`: make a course, add what an older one lacks, or bring it up to date."""

import hashlib
import secrets
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.authoring.masters import master_paths, read_master, source_version
from autograder.authoring.merging import cell_digests, merged
from autograder.authoring.release_folder import released_path, write_release
from autograder.course.folders import Course
from autograder.course.handed_out_text import note_handed_out
from autograder.course.releasing import notebook_bytes, released_version
from autograder.course.settings import (
    CONFIG_FILE,
    CONFIG_TEMPLATE,
    COURSE_FILE,
    COURSE_FORMAT,
    SEED_FILE,
    has_seed,
    load_config,
)
from autograder.course.times import machine_zone
from autograder.students.attempts import free_place
from autograder.students.zones import zone_setting
from lmcourse.exercises.contract_files import CONTRACTS_FILE
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.lecture_labels import LECTURE_FILE
from lmcourse.support.locations import CHAPTERS
from lmcourse.support.notebook_file import cells_of, edition_of, read_notebook
from lmcourse.support.records import load_record, save_record

Given = Mapping[str, str] | None  # the digests of what a course was given, if they are known

_FILES = (CONTRACTS_FILE, LECTURE_FILE)


def begin_course(root: Path) -> None:
    """What a folder needs to be a course. Whatever it has already is left alone."""
    if root.exists() and not root.is_dir():
        raise NotADirectoryError(f"{root} is a file. Name a new or empty folder for the course.")
    root.mkdir(0o700, parents=True, exist_ok=True)  # on a hub, students share the machine
    if not any(root.iterdir()):
        with suppress(OSError):  # it may be another's, who has lent it
            root.chmod(root.stat().st_mode & ~stat.S_IRWXO)
    if not load_record(root / COURSE_FILE, COURSE_FORMAT) and not (root / CONFIG_FILE).exists():
        save_record(root / COURSE_FILE, {"editions": {}}, COURSE_FORMAT)
    if not has_seed(root):
        replace_file(root / SEED_FILE, f"{secrets.token_hex(32)}\n".encode(), private=True)
    if not (root / CONFIG_FILE).exists():
        settings = CONFIG_TEMPLATE.read_text("utf-8") + zone_setting(machine_zone())
        replace_file(root / CONFIG_FILE, settings.encode())


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    newer: list[str] = field(default_factory=list)  # of which we have another edition
    remarks: list[str] = field(default_factory=list)  # on edits that an update could not keep
    graded: list[str] = field(default_factory=list)  # updated, after work on them was graded
    is_new_course: bool = False


def take_notebooks(root: Path, update: bool = False) -> Changes:
    course, changes = Course(load_config(root)), Changes()
    course.folder("submitted").mkdir(exist_ok=True)
    with course.locked():
        record: dict[str, Any] = {"editions": {}, "given": {}}
        record |= load_record(root / COURSE_FILE, COURSE_FORMAT)
        changes.is_new_course = not (course.handed_in or (root / "handouts").exists())
        for master in master_paths():
            _take_chapter(course, master, record, update, changes)
            # Last, so that a run which is cut short is done again.
            save_record(root / COURSE_FILE, record, COURSE_FORMAT)
    return changes


def _take_chapter(
    course: Course, master: Path, record: dict[str, Any], update: bool, changes: Changes
) -> None:
    name, ours = master.parent.name, source_version(read_master(master))
    source = course.source(name)
    paths = (master.with_name(file) for file in _FILES)
    files = {path.name: path.read_bytes() for path in paths if path.exists()}
    if not source.parent.exists() and name in record["editions"]:
        return  # the instructor has dropped it, or merged it into another
    edition = edition_of(cells_of(ours))
    latest = cell_digests(ours) | {file: _digest(raw) for file, raw in files.items()}
    if name not in record["editions"]:
        theirs = read_notebook(source) if source.exists() else ours
        record["editions"][name] = edition_of(cells_of(theirs))
    given = record["given"].get(name)
    if _is_same(given, latest) if given else record["editions"][name] == edition:
        given = record["given"][name] = latest
    # An older edition has no labels for a lecture to quote.
    for file in files.keys() & {CONTRACTS_FILE, *(given or ())}:
        if not source.with_name(file).exists():
            replace_file(source.with_name(file), files[file])
    if is_newer := source.exists() and given != latest:
        changes.newer.append(name)
    if is_new := not released_path(course, name).exists():
        changes.added.append(name)
    if is_taken := not source.exists() or (is_newer and update):
        lost = _take_source(course, name, given, ours)
        for file, content in files.items():
            lost += _take_file(source.with_name(file), given, content)
        changes.remarks += [f"{name}: {remark}" for remark in lost]
        changes.graded += [name] if course.has_graded(name) else []
        record["editions"][name] = edition
        record["given"][name] = latest
    if is_taken or is_new:
        write_release(course, name)


def _take_source(course: Course, name: str, given: Given, ours: Mapping[str, Any]) -> list[str]:
    source = course.source(name)
    remarks: list[str] = []
    if source.exists() and given:
        cells = {key: each for key, each in given.items() if key not in _FILES}
        ours, remarks = merged(cells, read_notebook(source), ours)
    elif source.exists():
        remarks = ["Could not keep your edit of any cell, as nothing says which you had changed."]
    content = notebook_bytes(ours)
    if source.exists() and (old := source.read_bytes()) != content:
        with suppress(ValueError):  # a source that is not valid never went out
            released = released_version(read_notebook(source), course.config)
            note_handed_out(course.root, name, cells_of(released))
        kept = free_place(course.root / "superseded" / "source" / name) / source.name
        replace_file(kept, old)
        remarks += [f"Your notebook as it was: {kept}"] if remarks else []
    replace_file(source, content)
    return remarks


def _is_same(given: Mapping[str, str], latest: Mapping[str, str]) -> bool:
    """Whether or not the digests of the paragraphs were kept as well."""
    one, other = ({key: each.split()[0] for key, each in side.items()} for side in (given, latest))
    return one == other


def _take_file(path: Path, given: Given, ours: bytes) -> list[str]:
    """The contracts or the lecture: ours, unless they have edited theirs."""
    before = (given or {}).get(path.name)
    if not path.exists() or path.read_bytes() == ours or _digest(path.read_bytes()) == before:
        replace_file(path, ours)
    elif _digest(ours) != before:
        our_path = CHAPTERS / path.parent.name / path.name
        return [f"Kept your {path.name}. Ours has changed too: {our_path}"]
    return []


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:10]
