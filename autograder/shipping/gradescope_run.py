"""What runs on Gradescope. Arguments: the course's folder, and then Gradescope's own folder."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.books.result import Result, Status
from autograder.course.assignment import Assignment
from autograder.course.folders import Course
from autograder.course.instructions import instructions_for
from autograder.course.outline import outline
from autograder.course.settings import load_config
from autograder.grading.judge import Judge
from autograder.grading.submission import Job, grade_submission
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.threads import use_one_thread


def main(course_folder: Path, root: Path | None = None) -> None:
    """With no folder of Gradescope's, only try the tests on the model solutions."""
    course = Course(load_config(course_folder))
    instructions = instructions_for(course, next(filter(course.has_notebook, course.names)))
    # Students see the visible tests' output at once, so no answer may pass anything to the next.
    judge = Judge(replace(instructions, isolated=True))
    try:
        if judge.faults:
            sys.exit("\n".join(map(str, judge.faults.values())))
        if root:
            result, _ = grade_submission(Job("student", root / "submission", root, ""), judge)
            results = json.dumps(_results(result, instructions.assignment), indent=1)
            replace_file(root / "results" / "results.json", results.encode())
    finally:
        judge.close()


def _results(result: Result, assignment: Assignment) -> dict[str, Any]:
    if result.status == Status.COURSE_FAULT:
        sys.exit(result.cause)  # with no results, Gradescope reports a failure to the instructor
    if result.status != Status.GRADED:
        problem = result.cause.split(" Ask ")[0]
        said = f"Nothing could be graded. {problem} Hand in {assignment.name}.ipynb again."
        return {"score": 0, "output": said, "output_format": "text", "tests": []}
    titles = {cell: part.title for part in outline(assignment) for cell in part.cells}
    tests: list[dict[str, Any]] = []
    for mark in (mark for mark in result.marks if mark.report):
        source_index = assignment.index_by_id[mark.cell]
        is_optional = mark.cell in assignment.optional
        tests.append(
            {
                "name": f"{titles[mark.cell]} ({mark.cell})",
                "score": mark.points or 0,  # a doubt waits for a person, who adjusts it
                "max_score": 0 if is_optional else mark.max_points,
                "status": "passed" if mark.state == "passed" else "failed",
                "visibility": "after_published"
                # With no other test, a student must see at once if the audit fails.
                if assignment.is_hidden(source_index) and source_index != assignment.entry_test
                else "visible",
                "output": mark.feedback,
                "output_format": "text",
            }
        )
    said = "\n".join(["Written answers are marked by a person.", *result.repairs])
    # This overrides the sum of the tests, in which optional points could pass the maximum.
    score = min(sum(test["score"] for test in tests), assignment.max_tested_score)
    shown = {"output": said, "output_format": "text", "stdout_visibility": "hidden"}
    return {"score": round(score, 6), **shown, "tests": tests, **_leaderboard(result)}


def _leaderboard(result: Result) -> dict[str, Any]:
    """For a project's entry that has passed the audit."""
    for mark in result.marks:
        if mark.points is not None and (figures := mark.report.get("figures")):
            bits = round(sum(figures["bits"]) / sum(figures["lengths"]), 3)
            return {"leaderboard": [{"name": "Bits per character", "value": bits, "order": "asc"}]}
    return {}


if __name__ == "__main__":
    use_one_thread()
    main(*map(Path, sys.argv[1:]))
