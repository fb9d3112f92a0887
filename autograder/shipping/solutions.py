"""`lmgrade solutions`: a notebook with the model answers and rubrics, and no hidden test."""

from pathlib import Path

from autograder.course.folders import Course
from autograder.course.releasing import notebook_bytes, without_marker_lines
from lmcourse.support.atomic_files import replace_file


def write_solutions(course: Course, name: str, output: Path | None) -> Path:
    """The students' notebook with the answers filled in, so that it runs with their handout."""
    assignment = course.assignment(name)
    notebook = course.released(name)
    for raw, ours, cell in zip(notebook.cells, assignment.notebook["cells"], assignment.cells):
        if cell.is_answer or cell.is_task:
            raw.source = without_marker_lines(cell.source).rstrip()
            raw.update({key: ours[key] for key in ours.keys() & {"attachments"}})
    output = output or course.root / "solutions" / f"{name}_solutions.ipynb"
    replace_file(output, notebook_bytes(notebook))
    return output
