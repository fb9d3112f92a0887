"""`lmgrade handout`: the zip that students get. It holds no master, hidden test or seed."""

from collections.abc import Sequence
from pathlib import Path

import nbformat

from autograder.course.folders import Course
from autograder.course.releasing import released_version
from autograder.shipping.project import BUNDLED, project_files, write_zip
from lmcourse.support.notebook_file import read_notebook

_README = Path(__file__).with_name("handout_readme.txt")


def make_handout(course: Course, names: Sequence[str], output: Path | None) -> Path:
    """Made from the course's sources, so that the instructor's edits reach the class."""
    title = f"lmcourse-{_numbers(names)}"
    files = project_files(names, with_grader=False)
    for name in names:
        source = course.source(name)
        notebook = released_version(read_notebook(source), course.config, source)
        # Out of sight: answers belong in the work folder, where no unpacking can touch them.
        files[f"{BUNDLED}/notebooks/{name}.ipynb"] = (nbformat.writes(notebook) + "\n").encode()
    listed = "\n".join(f"    {name}" for name in names)
    files["README.txt"] = _README.read_text("utf-8").format(notebooks=listed).encode()
    output = output or course.root / "handouts" / f"{title}.zip"
    write_zip(output, {f"{title}/{name}": content for name, content in files.items()})
    return output


def _numbers(names: Sequence[str]) -> str:
    """As in 00-03 for a run of chapters, and 01+04 for others."""
    numbers = [name.split("_")[0] for name in names]
    is_run = all(map(str.isdigit, numbers)) and int(numbers[-1]) - int(numbers[0]) < len(numbers)
    return f"{numbers[0]}-{numbers[-1]}" if is_run and len(numbers) > 1 else "+".join(numbers)
