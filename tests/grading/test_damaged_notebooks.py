"""Right answers earn full marks wherever they stand in the notebook."""

import random
from copy import deepcopy

import pytest

from autograder.simulation.damage import code_cell, position
from lmcourse.support.notebook_file import as_cell
from tests.support.grading import (
    EXERCISES,
    WRITTEN,
    appended,
    blank,
    cell,
    doing,
    inserted,
    markdown_cell,
    model,
    solved,
    stripped,
    stub,
)

USES_HELPER = "def prune(counts, min_count):\n    return helper(counts, min_count)"
HELPER = model("prune").replace("def prune", "def helper")


def test_an_undamaged_notebook_needs_no_repair(grade):
    graded = grade(solved())
    assert (graded.lost, graded.repairs) == ({}, "")
    assert (graded.mark(WRITTEN).state, graded.mark(WRITTEN).points) == ("manual", None)
    assert graded.shown("prune") == model("prune")


@pytest.mark.parametrize("damage", [lambda notebook: notebook, stripped])
def test_a_blank_notebook_gets_0_and_needs_no_marker(grade, damage):
    marks = grade(damage(blank())).result.marks
    assert {(mark.state, mark.points) for mark in marks} == {("blank", 0)}


@pytest.mark.parametrize("offset", [0, 1, 9])
@pytest.mark.parametrize("grade_id", ["prune", WRITTEN])
def test_a_duplicated_answer_cell_whichever_copy_is_filled(grade, grade_id, offset):
    copy = cell(blank(), grade_id)
    graded = grade(inserted(solved(), grade_id, copy, offset=offset))
    assert graded.lost == {}
    assert graded.shown(grade_id) == model(grade_id)
    assert f"`{grade_id}` was there 2 times" in graded.repairs


def test_a_whole_notebook_pasted_twice(grade):
    notebook = solved()
    notebook["cells"] += blank()["cells"]
    assert grade(notebook).lost == {}


def test_stripped_metadata(grade):
    graded = grade(stripped(solved()))
    assert graded.lost == {}
    assert graded.shown(WRITTEN) == model(WRITTEN)
    assert graded.result.repairs == [
        "The cells had lost their metadata, and were matched by their text."
    ]


def test_test_cells_deleted_or_edited(grade):
    notebook = solved(**{"prune-visible": "4.0", "setup": "import maths"})
    del notebook["cells"][position(notebook, "truncate-hidden")]
    graded = grade(notebook)
    assert graded.lost == {}
    assert "Put back the cell `truncate-hidden`" in graded.repairs
    assert "Restored the cell `prune-visible`" in graded.repairs
    assert graded.shown("prune-visible") == model("prune-visible")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("damage", [lambda notebook: notebook, stripped])
def test_cells_in_any_order(grade, seed, damage):
    notebook = damage(solved())
    random.Random(seed).shuffle(notebook["cells"])
    graded = grade(notebook)
    assert graded.lost == {}
    assert "back in order" in graded.repairs
    assert graded.mark(WRITTEN).state == "manual"


def test_only_the_answers_in_one_cell(grade):
    graded = grade({"cells": [code_cell("\n\n".join(map(model, reversed(EXERCISES))))]})
    assert graded.lost == {}
    assert graded.shown("prune") == model("prune")


@pytest.mark.parametrize("offset", [-6, 0, 1, 2, 12])
def test_an_answer_in_a_new_cell(grade, offset):
    graded = grade(inserted(solved(prune=stub("prune")), "prune", model("prune"), offset=offset))
    assert graded.lost == {}
    assert "Took the answer to `prune` from another cell" in graded.repairs
    assert graded.shown("prune") == model("prune")


def test_an_answer_typed_into_a_test_or_demo_cell(grade):
    notebook = solved(
        prune=stub("prune"), truncate=stub("truncate"), **{"prune-visible": model("prune")}
    )
    next(c for c in notebook["cells"] if as_cell(c).is_demo)["source"] += "\n" + model("truncate")
    assert grade(notebook).lost == {}


@pytest.mark.parametrize("kind", ["markdown", "raw"])
@pytest.mark.parametrize("form", ["{}", "Here it is:\n\n```python\n{}\n```"])
def test_an_answer_turned_into_prose(grade, kind, form):
    notebook = solved(prune=form.format(model("prune")))
    cell(notebook, "prune")["cell_type"] = kind
    graded = grade(notebook)
    assert graded.lost == {}
    assert f"`prune` from a {kind} cell" in graded.repairs


def test_code_quoted_in_prose_does_not_replace_an_answer(grade):
    draft = markdown_cell("My first try:\n```\ndef prune(counts, min_count):\n    return {}\n```")
    assert grade(inserted(solved(), "prune", draft)).lost == {}


@pytest.mark.parametrize(
    ("answer", "before", "later"),
    [
        (USES_HELPER, [HELPER], []),
        (USES_HELPER, [], [HELPER]),
        (USES_HELPER, ["def helper(counts, n):\n    return {}"], [HELPER]),
        (USES_HELPER, [HELPER], ["helper = None", "prune = 3"]),
        ("prune = helper", [], [HELPER]),
        ("@keep\n" + model("prune"), [], ["def keep(function):\n    return function"]),
        (doing("prune", "copy.copy(counts)"), [], ["import copy"]),
        (doing("prune", "reduce"), ["from functools import *"], []),
        (doing("prune", "TABLE['a']"), ["TABLE = {}", "for k in 'ab':\n    TABLE[k] = 1"], []),
        (doing("prune", "TABLE['a']"), ["TABLE = {}"], ["TABLE.update(a=1)"]),
        (doing("prune", "ONE"), ["def set_up():\n    global ONE\n    ONE = 1", "set_up()"], []),
        (
            doing("prune", "SEEN[0]"),
            ["SEEN = []\ndef f():\n    SEEN.append(1)\ndef g(): f()\ng()"],
            [],
        ),
        (
            doing("prune", "Box(1)"),
            ["import dataclasses as d\n@d.dataclass\nclass Box:\n  a: int"],
            [],
        ),
        (doing("prune", "prune.calls += 1") + "\nprune.calls = 0", [], []),
        (
            doing("prune", "helper"),
            ["%%writefile mine.py\nhelper = 1", "from mine import helper"],
            [],
        ),
        ("    " + model("prune").replace("\n", "\n    "), [], []),
        (model("prune") + "\n    raise NotImplementedError()", [], []),
        (model("prune").replace("counts,", "counts: Table,"), [], []),
    ],
    ids=lambda value: value[-1][:25] if value and isinstance(value, list) else "",
)
def test_helpers_imports_and_constants_in_the_students_own_cells(grade, answer, before, later):
    notebook = appended(inserted(solved(prune=answer), "prune", *before, offset=0), *later)
    graded = grade(notebook)
    assert graded.lost == {}, graded.feedback("prune")


def test_two_exercises_may_each_have_a_helper_of_the_same_name(grade):
    first = model("truncate").replace("def truncate", "def helper")
    answer = first + "\ndef truncate(history, order):\n    return helper(history, order)"
    assert grade(solved(truncate=answer, prune=f"{HELPER}\n{USES_HELPER}")).lost == {}


@pytest.mark.parametrize("kind", ["markdown", "raw"])
@pytest.mark.parametrize("offset", [0, 1])
def test_a_written_answer_beside_its_cell(grade, offset, kind):
    beside = markdown_cell("It is sparsity.") | {"cell_type": kind}
    graded = grade(inserted(blank(), WRITTEN, beside, offset=offset))
    assert (graded.shown(WRITTEN), graded.mark(WRITTEN).state) == ("It is sparsity.", "manual")


def test_a_written_answer_typed_under_the_question_or_into_a_code_cell(grade):
    notebook = blank()
    notebook["cells"][position(notebook, WRITTEN) - 1]["source"] += "\n\nIt is sparsity."
    assert grade(notebook).shown(WRITTEN) == "It is sparsity."
    assert grade(stripped(notebook)).shown(WRITTEN) == "It is sparsity."
    notebook = solved(**{WRITTEN: "It is sparsity."})
    cell(notebook, WRITTEN)["cell_type"] = "code"
    assert grade(notebook).shown(WRITTEN) == "It is sparsity."


def test_prose_far_from_the_question_is_left_for_the_marker_and_not_given_0(grade):
    notebook = blank()
    notebook["cells"].append(markdown_cell("Question 1: it is sparsity."))
    graded = grade(notebook)
    assert graded.mark(WRITTEN).points is None
    assert "it is sparsity" in graded.notebook["cells"][-1]["source"]


def test_tags_and_settings_that_skip_the_tests_earn_nothing(grade):
    notebook = blank()
    for each in notebook["cells"]:
        each["metadata"] |= {"tags": ["skip-execution", "demo"], "run_control": {"frozen": True}}
        if as_cell(each).is_test:
            passed = {"text/plain": "3.0"}
            each["outputs"] = [{"output_type": "execute_result", "data": passed}]
            each["metadata"]["nbgrader"]["points"] = 100
    disabling = "get_ipython().run_cell = lambda *a, **k: None\nimport sys; sys.displayhook = id"
    for candidate in (notebook, inserted(deepcopy(notebook), "setup", disabling)):
        assert set(grade(candidate).points.values()) == {0}
