"""What must hold for every notebook."""

import re
from copy import deepcopy

import nbformat
import pytest

from autograder.authoring import masters
from lmcourse.exercises.registry import points_of
from lmcourse.support.locations import NOTEBOOKS
from lmcourse.support.notebook_file import TEXT_STUB, as_cell
from lmcourse.widgets.question import all_questions
from tests.support.commands import ROOT, run
from tests.support.notebooks import (
    EXERCISES,
    NAMES,
    cells,
    contracts_of,
    master,
    student_notebook,
)

every_notebook = pytest.mark.parametrize("name", NAMES)


def test_masters_contracts_and_student_notebooks_are_the_same_set():
    assert (
        NAMES
        == sorted(set(EXERCISES.values()))
        == sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb"))
    )


def test_the_committed_notebooks_are_built_from_the_masters():
    assert "up to date" in run("lmgrade", "build", "--check").stdout


def test_build_notices_and_mends_an_edited_notebook(tmp_path, monkeypatch):
    monkeypatch.setattr(masters, "NOTEBOOKS", tmp_path)
    masters.build(write=True)
    edited = tmp_path / f"{NAMES[1]}.ipynb"
    edited.write_text("{}")
    assert masters.build(write=False) == [edited.name]
    assert edited.read_text() == "{}"
    masters.build(write=True)
    assert edited.read_bytes() == (NOTEBOOKS / edited.name).read_bytes()


@every_notebook
def test_the_master_runs_whole_holds_its_claims_and_passes_its_tests(name, tmp_path, run_notebook):
    notebook = deepcopy(master(name))
    for cell in run_notebook(name, notebook, tmp_path):
        assert not [output.text for output in cell.outputs if output.get("name") == "stderr"]
        if cell.is_test:
            assert float(cell.outputs[-1].data["text/plain"]) == cell.points
            assert "lm-passed" in cell.outputs[-1].data["text/html"]


@every_notebook
def test_the_student_notebook_holds_no_solution_hidden_test_or_rubric(name):
    notebook = student_notebook(name)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not re.search(
        r"(BEGIN|END) (SOLUTION|HIDDEN)|Rubric|autograder|hidden\.\w|assert ", text
    )
    for cell in cells(name):
        for secret in re.findall(r"### BEGIN [A-Z ]+\n(.*?)### END", cell.source, re.DOTALL):
            assert secret.strip() not in text
    for cell in map(as_cell, notebook.cells):
        assert not cell.outputs
        if cell.is_answer and cell.kind == "code":
            assert re.search(r"# YOUR CODE HERE\n +raise NotImplementedError\(\)$", cell.source)
        elif cell.is_answer:
            assert cell.source == TEXT_STUB


@every_notebook
def test_every_code_cell_is_set_up_a_demo_an_answer_or_a_test(name):
    for cell in cells(name):
        roles = [cell.grade_id.startswith("setup"), cell.is_demo, cell.is_answer, cell.is_test]
        assert cell.kind != "code" or sum(roles) == 1, cell.source


@pytest.mark.parametrize("name", NAMES[1:])
def test_the_chapter_meets_the_syllabus(name):
    student = [as_cell(cell) for cell in student_notebook(name).cells]
    prose = " ".join(cell.source for cell in student if cell.kind == "markdown")
    code = "\n".join(cell.source for cell in student if cell.is_demo)
    contracts = contracts_of(name)
    written = [cell for cell in cells(name) if cell.is_answer and cell.kind == "markdown"]
    assert len(prose.split()) >= 2000
    assert len(contracts) >= 6
    assert [c.is_reference_shipped for c in contracts].count(False) == 1 == prose.count("★")
    assert len(re.findall(r"widgets\.ask\(", code)) >= 2
    assert re.search(r"widgets\.(?!ask|use_course_style|show_intervals)", code)
    assert 1 <= len(written) <= 2 and all("**Rubric.**" in cell.source for cell in written)
    assert any(masters.CLAIM_TAG in cell.tags for cell in cells(name))
    stated = [float(n) for n in re.findall(r"### Exercise .*?(\d+) points?\)", prose)]
    points = [points_of(contract.id) for contract in contracts]
    assert stated == [each.visible + each.hidden for each in points]
    assert all(each.hidden == 3 * each.visible for each in points)
    stated = [float(n) for n in re.findall(r"### Written question .*?(\d+) points?\)", prose)]
    assert stated == [cell.points for cell in written]


def test_every_question_is_asked_once_and_has_one_right_option():
    code = "\n".join(cell.source for name in NAMES for cell in cells(name))
    assert sorted(re.findall(r'widgets\.ask\("(\w+)"', code)) == sorted(all_questions())
    for _, options in all_questions().values():
        assert len(options) >= 3 and sum(option.right for option in options) == 1


@every_notebook
def test_links_to_other_notebooks_lead_somewhere(name):
    text = "\n".join(cell.source for cell in cells(name))
    assert set(re.findall(r"\]\((\w+)\.ipynb\)", text)) <= set(NAMES)


def test_the_map_of_topics_names_only_sections_and_exercises_that_exist():
    page = (ROOT / "docs" / "topics.md").read_text("utf-8")
    text = {name[:2]: "\n".join(cell.source for cell in cells(name)) for name in NAMES}
    for row in re.findall(r"(?m)^\| (?!Topic).*", page):
        sections = re.findall(r"(\d\d) §(\d)", row)
        assert sections and all(f"## {number}. " in text[name] for name, number in sections), row
        assert set(re.findall(r"`(\w+)`", row)) <= set(EXERCISES), row
