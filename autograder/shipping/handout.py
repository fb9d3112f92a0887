"""`lmgrade handout`: the zip that students get. It holds no answer, hidden test or seed."""

from collections.abc import Sequence
from pathlib import Path

from autograder.authoring.recorded_checks import recording
from autograder.course.folders import Course
from autograder.course.releasing import notebook_bytes
from autograder.shipping.course_check import check_course
from autograder.shipping.package import BUNDLED, needs_weights, package_files
from autograder.shipping.sealed_answers import with_answers_sealed
from autograder.shipping.zips import write_zip
from lmcourse.exercises.recordings import SUFFIX

_README = Path(__file__).with_name("handout_readme.txt")


def make_handout(course: Course, names: Sequence[str], output: Path | None) -> Path:
    """Made from the course's sources, so that the instructor's edits reach the class."""
    title = handout_name(names)
    check_course(course, names)
    with_weights = any(needs_weights(course.assignment(name)) for name in names)
    files = with_answers_sealed(package_files(with_weights=with_weights, with_grader=False))
    # With every other exercise too: a student goes on with earlier notebooks in a later handout.
    files[f"{BUNDLED}/notebooks/course{SUFFIX}"] = recording(course, names, also=course.contracts)
    for name in names:
        # Out of sight: answers belong in the work folder, where no unpacking can touch them.
        files[f"{BUNDLED}/notebooks/{name}.ipynb"] = notebook_bytes(course.hand_out(name))
        given = course.files_given(name)
        files |= {f"{BUNDLED}/notebooks/{name}/{file}": raw for file, raw in given.items()}
    listed = "\n".join(f"    {name}" for name in names)
    files["README.txt"] = _README.read_text("utf-8").format(notebooks=listed).encode()
    output = output or course.root / "handouts" / f"{title}.zip"
    write_zip(output, {f"{title}/{name}": content for name, content in files.items()})
    return output


def handout_name(names: Sequence[str]) -> str:
    return f"lmcourse-{_numbers(names)}"


def _numbers(names: Sequence[str]) -> str:
    """As in 00-03 for a run of chapters, and 01+04 for others."""
    numbers = [name.split("_")[0] for name in names]
    is_run = all(map(str.isdigit, numbers)) and int(numbers[-1]) - int(numbers[0]) < len(numbers)
    return f"{numbers[0]}-{numbers[-1]}" if is_run and len(numbers) > 1 else "+".join(numbers)
