"""`lmgrade init`: make a course, add what an older one lacks, or bring it up to date."""

import secrets
from pathlib import Path

import nbformat

from autograder.authoring.masters import master_paths, read_master, source_version
from autograder.authoring.release_folder import released_path, write_release
from autograder.course.folders import Course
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
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.notebook_file import cells_of, edition_of, read_notebook
from lmcourse.support.records import load_record, save_record


def begin_course(root: Path) -> None:
    """What a folder needs to be a course. Whatever it has already is left alone."""
    if root.exists() and not root.is_dir():
        raise NotADirectoryError(f"{root} is a file. Name a new or empty folder for the course.")
    if not load_record(root / COURSE_FILE, COURSE_FORMAT) and not (root / CONFIG_FILE).exists():
        save_record(root / COURSE_FILE, {"editions": {}}, COURSE_FORMAT)
    if not has_seed(root):
        replace_file(root / SEED_FILE, f"{secrets.token_hex(32)}\n".encode(), private=True)
    if not (root / CONFIG_FILE).exists():
        settings = CONFIG_TEMPLATE.read_text("utf-8") + zone_setting(machine_zone())
        replace_file(root / CONFIG_FILE, settings.encode())


def take_notebooks(root: Path, update: bool = False) -> tuple[list[str], list[str]]:
    """Return the assignments that were added, and those of which we have another edition."""
    course, added, newer = Course(load_config(root)), [], []
    course.folder("submitted").mkdir(exist_ok=True)
    with course.locked():
        taken = load_record(root / COURSE_FILE, COURSE_FORMAT).get("editions", {})
        for master in master_paths():
            name, ours = master.stem, source_version(read_master(master))
            source, edition = course.source(name), edition_of(cells_of(ours))
            if source.exists() and name not in taken:
                taken[name] = edition_of(cells_of(read_notebook(source)))
            if is_newer := source.exists() and taken[name] != edition:
                newer.append(name)
            if not released_path(course, name).exists():
                added.append(name)
            if is_replaced := not source.exists() or (is_newer and update):
                _replace_source(course, name, (nbformat.writes(ours) + "\n").encode())
                taken[name] = edition
            if is_replaced or name in added:
                write_release(course, name)
            # Last, so that a run which is cut short is done again.
            save_record(root / COURSE_FILE, {"editions": taken}, COURSE_FORMAT)
    return added, newer


def _replace_source(course: Course, name: str, content: bytes) -> None:
    """The instructor's other files stay where they are."""
    source = course.source(name)
    if source.exists() and (old := source.read_bytes()) != content:
        replace_file(free_place(course.root / "superseded" / "source" / name) / source.name, old)
    replace_file(source, content)
