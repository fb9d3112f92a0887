"""Notebook 03 with edits, and what the grader makes of it."""

import csv
import io
import json
import shutil
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cache

import nbformat

from autograder.books.result import Result
from autograder.course.folders import Course
from autograder.course.instructions import DEFAULT_ENGINE, instructions_for
from autograder.course.settings import load_config
from autograder.grading.judge import Judge
from autograder.simulation.answers import NAME, read_notebook
from autograder.simulation.damage import code_cell, position
from tests.support import notebooks
from tests.support.commands import lmgrade_in
from tests.support.notebooks import contracts_of

EXERCISES = [contract.id for contract in contracts_of(NAME)]
WRITTEN = "two_failures"
QUICK_LIMITS = {
    "call_seconds": 0.5,
    "statement_seconds": 1,
    "exercise_seconds": 3,
    "disk_megabytes": 5,
    "result_megabytes": 2,
}


def quick_copy(course, target):
    """With short limits, so that an endless loop costs the tests little."""
    shutil.copytree(course, target)
    configure(target, f"c.Limits.update({QUICK_LIMITS})")
    return target


def configure(course, line):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(line + "\n")


@contextmanager
def make_judge(root, name=NAME, engine=DEFAULT_ENGINE):
    course = Course(load_config(root))
    judge = Judge(instructions_for(course, name, engine))
    judge.course = course
    try:
        yield judge
    finally:
        judge.close()


@contextmanager
def editing_source(course, name=NAME):
    path = course / "source" / name / f"{name}.ipynb"
    notebook = read_notebook(path)
    yield notebook
    path.write_text(json.dumps(notebook))


def set_hidden_test(notebook, exercise, code):
    cell(notebook, f"{exercise}-hidden")["source"] = (
        f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"
    )


def exported(course, *arguments):
    rows = csv.DictReader(io.StringIO(lmgrade_in(course, "export", *arguments).stdout))
    return {row["student"]: row for row in rows}


@cache
def _saved(is_solved):
    notebook = notebooks.solved(NAME) if is_solved else notebooks.student_notebook(NAME)
    return json.loads(json.dumps(notebook))


def blank():
    return deepcopy(_saved(False))


def solved(**answers):
    notebook = deepcopy(_saved(True))
    for grade_id, source in answers.items():
        cell(notebook, grade_id)["source"] = source
    return notebook


def cell(notebook, grade_id):
    return notebook["cells"][position(notebook, grade_id)]


def model(exercise):
    return cell(_saved(True), exercise)["source"]


def stub(exercise):
    return cell(_saved(False), exercise)["source"]


def doing(exercise, *lines):
    """The model solution, which first does something else."""
    head, body = model(exercise).split("\n", 1)
    return "\n".join([head, *(f"    {line}" for line in lines), body])


def markdown_cell(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def own_cell(grade_id, source, **grading):
    settings = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    metadata = {"nbgrader": {"grade_id": grade_id, **settings, **grading}}
    return code_cell(source) | {"id": grade_id, "metadata": metadata}


def inserted(notebook, grade_id, *cells, offset=1):
    at = position(notebook, grade_id) + offset
    notebook["cells"][at:at] = [code_cell(c) if isinstance(c, str) else c for c in cells]
    return notebook


def appended(notebook, *sources):
    notebook["cells"] += map(code_cell, sources)
    return notebook


def stripped(notebook):
    for each in notebook["cells"]:
        each["metadata"] = {}
        each.pop("id", None)
    return {**notebook, "metadata": {}, "nbformat_minor": 4}


@dataclass
class Graded:
    result: Result
    notebook: dict

    def __post_init__(self):
        nbformat.validate(nbformat.from_dict(self.notebook))

    @property
    def points(self):
        """By exercise."""
        assert self.result.status == "graded", self.result.cause
        marks = {mark.cell: mark.points for mark in self.result.marks}
        return {name: marks[f"{name}-visible"] + marks[f"{name}-hidden"] for name in EXERCISES}

    @property
    def lost(self):
        """The points of the exercises that have less than all four."""
        return {name: points for name, points in self.points.items() if points != 4}

    @property
    def repairs(self):
        return "\n".join(self.result.repairs)

    def mark(self, grade_id):
        return next(mark for mark in self.result.marks if mark.cell == grade_id)

    def feedback(self, exercise):
        return "\n".join(self.mark(f"{exercise}-{kind}").feedback for kind in ("visible", "hidden"))

    def shown(self, grade_id):
        return cell(self.notebook, grade_id)["source"]
