"""`lmgrade init`: make a course, add what an older one lacks, or bring it up to date."""

import secrets
import shutil
from pathlib import Path

import nbformat

from autograder.course import CONFIG_FILE, CONFIG_TEMPLATE, COURSE_FILE, SEED_FILE, load_config
from autograder.folders import Course
from autograder.gradebook import open_gradebook
from autograder.masters import master_paths, read_master, source_version
from autograder.releasing import released_version
from lmcourse.student.notebook_file import cells_of, edition_of, read_notebook
from lmcourse.student.records import load_record, replace_file, save_record, set_aside


def init_course(root: Path, update: bool = False) -> tuple[list[str], list[str]]:
    """Return the assignments that were added, and those of which we have another edition."""
    if root.exists() and not root.is_dir():
        raise NotADirectoryError(f"{root} is a file. Name a new or empty folder for the course.")
    taken = load_record(root / COURSE_FILE).get("editions", {})
    course, added, newer = _begun(root), [], []
    for master in master_paths():
        name, ours = master.stem, source_version(read_master(master))
        source, edition = course.source(name), edition_of(cells_of(ours))
        if source.exists() and name not in taken:
            taken[name] = edition_of(cells_of(read_notebook(source)))
        if is_newer := source.exists() and taken[name] != edition:
            newer.append(name)
        if is_newer and update:
            kept = set_aside(source.parent, root / "superseded" / "source" / name)
            shutil.copytree(kept, source.parent)  # for the instructor's files beside the notebook
        if not source.exists() or (is_newer and update):
            replace_file(source, (nbformat.writes(ours) + "\n").encode())
            taken[name] = edition
        is_lacking = not (course.folder("release") / name / source.name).exists()
        if is_lacking or (is_newer and update):
            _release(course, name)
            added += [name] * is_lacking
    save_record(root / COURSE_FILE, {"editions": taken})
    return added, newer


def _begun(root: Path) -> Course:
    root.mkdir(parents=True, exist_ok=True)
    if not (root / SEED_FILE).exists():
        (root / SEED_FILE).touch(mode=0o600)
        (root / SEED_FILE).write_text(secrets.token_hex(32) + "\n", "utf-8")
    if not (root / CONFIG_FILE).exists():
        shutil.copyfile(CONFIG_TEMPLATE, root / CONFIG_FILE)
    course = Course(load_config(root))
    course.folder("submitted").mkdir(exist_ok=True)
    return course


def _release(course: Course, name: str) -> None:
    """As `nbgrader generate_assignment`, which also enters the cells in the gradebook."""
    from nbgrader.converters import GenerateAssignment
    from nbgrader.coursedir import CourseDirectory

    source = course.source(name)
    with open_gradebook(course) as book:
        is_under_way = any(entry.submissions for entry in book.assignments if entry.name == name)
    if is_under_way:  # nbgrader would now refuse a new cell, and delete the release
        released = nbformat.writes(released_version(read_notebook(source), course.config, source))
        replace_file(course.folder("release") / name / source.name, released.encode())
    else:
        config = load_config(course.root)
        config.CourseDirectory.assignment_id = name
        GenerateAssignment(CourseDirectory(config=config), config=config, force=True).start()
