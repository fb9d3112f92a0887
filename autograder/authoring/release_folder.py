"""release/NAME: what students get through nbgrader's exchange."""

from collections.abc import Container
from copy import deepcopy
from pathlib import Path

import nbformat
from nbgrader import preprocessors as steps

from autograder.authoring.recorded_checks import is_as_we_wrote_it, recording
from autograder.course.folder_contents import list_files
from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook
from autograder.course.releasing import notebook_bytes
from autograder.students.attempts import free_place
from lmcourse.exercises.recordings import SUFFIX
from lmcourse.support.atomic_files import replace_file


def released_path(course: Course, name: str) -> Path:
    return course.folder("release") / name / course.source(name).name


def write_release(course: Course, name: str, for_any_installation: bool = False) -> None:
    """As the handout, from the source as it is now. If that is not valid, nothing changes.

    A hub's installation may be from a handout of before the contracts' last change.
    """
    course.assignment(name).refuse_unmarked_hidden_tests()
    _enter_cells(course, name)
    notebook, _ = steps.ComputeChecksums(config=course.config).preprocess(course.hand_out(name), {})
    path = released_path(course, name)
    given = course.files_given(name)
    checks = path.with_suffix(SUFFIX)
    if for_any_installation or not all(map(is_as_we_wrote_it, course.contracts_of(name).values())):
        given[checks.name] = recording(course, [name])
    else:
        checks.unlink(missing_ok=True)  # the package has these
    given[path.name] = notebook_bytes(notebook)
    _withdraw_others(course, name, given)
    for file, content in given.items():
        replace_file(path.parent / file, content)


def _withdraw_others(course: Course, name: str, given: Container[str]) -> None:
    """The exchange takes the whole folder. A file that the source no longer has is kept aside."""
    folder = released_path(course, name).parent
    paths = {path.relative_to(folder).as_posix(): path for path in list_files(folder)}
    others = [file for file in paths if file not in given]
    if only_here := [file for file in others if not (course.source(name).parent / file).exists()]:
        shelf = free_place(course.root / "superseded" / "source" / name)
        for file in only_here:
            replace_file(shelf / file, paths[file].read_bytes())
    for file in others:
        paths[file].unlink()


class _SaveCells(steps.SaveCells):  # type: ignore[misc]
    """In one transaction. nbgrader's own waits for the disk after each cell."""

    def _create_notebook(self, notebook: nbformat.NotebookNode) -> None:
        db = self.gradebook.db

        def as_if_committed() -> None:
            db.flush()
            db.expire_all()

        commit, db.commit = db.commit, as_if_committed
        super()._create_notebook(notebook)
        commit()


def _enter_cells(course: Course, name: str) -> None:
    """For nbgrader's own autograde. Once there are grades, `lmgrade grade` keeps the cells."""
    with open_gradebook(course) as book:
        has_grades = bool(book.update_or_create_assignment(name).submissions)
    if has_grades and course.is_graded_by_us(name):
        return
    notebook = nbformat.from_dict(deepcopy(course.assignment(name).notebook))
    where = {"assignment": name, "notebook": name, "db_url": course.directory.db_url}
    try:
        for step in (steps.LockCells, steps.ClearSolutions, steps.ComputeChecksums, _SaveCells):
            notebook, _ = step(config=course.config).preprocess(notebook, {"nbgrader": where})
    except RuntimeError as error:
        raise ValueError(f"{error}. Only `lmgrade grade` can follow such a change.") from error
