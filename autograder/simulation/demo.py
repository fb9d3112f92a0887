"""`lmgrade demo`: a course whose simulated students are right, typically wrong or careless."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from random import Random

from autograder.authoring.creation import begin_course, take_notebooks
from autograder.books.standings import load_standings
from autograder.course.folder_contents import TIMESTAMP_FILE
from autograder.course.folders import Course
from autograder.reports.class_report import write_report
from autograder.reports.feedback import write_feedback
from autograder.simulation.answers import (
    NAME,
    SHARED,
    Notebook,
    filled_in,
    model_answers,
    read_notebook,
    simulated_answers,
)
from autograder.simulation.damage import DAMAGE, FILE, Files, as_saved
from autograder.students.deadlines import change_deadline
from lmcourse.support.atomic_files import replace_file

PREFIX = "simulated-"
_ORDINARY_STUDENTS = 18


def make_demo(root: Path) -> str:
    if root.is_dir() and any(root.iterdir()) and not _holds_only_a_demo(root):
        raise FileExistsError(f"{root} is not empty. Name a new folder for the simulated class.")
    begin_course(root)
    take_notebooks(root)
    released, model = course_notebooks(root, NAME)
    solved = filled_in(released, simulated_answers(model, Random(0), skill=1))
    other = min(path for path in (root / "release").glob("*/*.ipynb") if path.stem > "01")
    students = {
        **dict(simulated_class(root, NAME, _ORDINARY_STUDENTS)),
        **{PREFIX + label: damage(solved) for label, damage in DAMAGE.items()},
        PREFIX + "all-right": as_saved(solved),
        PREFIX + "late": as_saved(solved) | {TIMESTAMP_FILE: b"2026-09-03 08:00"},
        **{PREFIX + twin: as_saved(filled_in(solved, SHARED)) for twin in ("twin-1", "twin-2")},
        PREFIX + "blank": as_saved(released),
        PREFIX + "other-notebook": {FILE: other.read_bytes()},
    }
    for student, files in students.items():
        hand_in(root, student, NAME, files)
    return f"Made a course with {len(students)} simulated students in {root}"


def finish_demo(course: Course) -> list[str]:
    """Make the pages from the grades, and say what to open."""
    change_deadline(course, NAME, course.calendar.read("2026-09-01 23:59"), percent_per_day=10)
    [standings] = load_standings(course, [NAME])
    folder = shlex.quote(str(course.root))
    pages = write_feedback(standings)
    most_told = max(pages, key=lambda page: page.read_bytes().count(b'class="mistake"'))
    return [
        "\nWhat to open:",
        f"  The class report:    {write_report(standings)}",
        f"  A feedback page:     {most_told}",
        f"  The grades:          cd {folder} && lmgrade export",
        f"  The marking page:    cd {folder} && lmgrade mark {NAME[:2]}",
    ]


def course_notebooks(root: Path, name: str) -> tuple[Notebook, dict[str, str]]:
    """The notebook that students get, and the model answers."""
    released, source = (
        read_notebook(root / s / name / f"{name}.ipynb") for s in ("release", "source")
    )
    return released, model_answers(source)


def simulated_class(root: Path, name: str, size: int) -> Iterator[tuple[str, Files]]:
    """Undamaged notebooks, of which about four answers in five are right."""
    released, model = course_notebooks(root, name)
    for number in range(1, size + 1):
        rng = Random(number)
        answers = simulated_answers(model, rng, skill=rng.uniform(0.6, 1))
        yield f"{PREFIX}{number:04}", as_saved(filled_in(released, answers), f"{name}.ipynb")


def hand_in(root: Path, student: str, name: str, files: Files) -> Path:
    folder = root / "submitted" / student / name
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in files.items():
        replace_file(folder / file, content)
    return folder


def _holds_only_a_demo(root: Path) -> bool:
    students = list((root / "submitted").glob("*"))
    return bool(students) and all(folder.name.startswith(PREFIX) for folder in students)
