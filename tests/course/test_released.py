"""What each release stored opens whole today, and its manual still works."""

import doctest
import json
import re
import tomllib

import nbformat
import pytest

import lmcourse as lm
from lmcourse.exercises.registry import find_contract
from lmcourse.student.work_folder import refresh
from lmcourse.support.notebook_file import as_cell, stated_edition
from lmcourse.training import STEP_LIMIT_VARIABLE
from tests.released import RELEASES, unpacked
from tests.released.models import fingerprint
from tests.support.commands import ROOT, run
from tests.support.grading import NAME
from tests.support.guide import follow
from tests.support.lms import ABSENT, ANN, SYSTEMS, TARDY, ZOE, rows_of
from tests.support.notebooks import (
    ALL_NAMES,
    student_notebook,
)
from tests.support.term import Term

LATER = RELEASES[1:]  # the grades of 1.0.0 move on purpose, in test_upgrade_from_1_0.py


@pytest.fixture(params=RELEASES)
def stored(request, tmp_path):
    return unpacked(request.param, tmp_path)


def test_a_release_has_its_archive_and_its_place_in_the_changelog():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    headings = re.findall(r"(?m)^## (\d.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"))
    assert sorted(headings) == RELEASES
    assert version in RELEASES or ".dev" in version


@pytest.mark.parametrize("stored", LATER, indirect=True)
def test_a_course_opens_with_its_grades_rubric_marks_and_attempts(stored):
    for title in ("course", "mishaps"):
        exported = Term(stored / title).run("export", "--by=exercise").stdout
        assert rows_of(exported) == rows_of((stored / f"{title}.csv").read_text("utf-8"))
    assert "Half of it." in Term(stored / "course").pages()[ANN.login]


@pytest.mark.full
@pytest.mark.parametrize("stored", LATER, indirect=True)
def test_a_course_regrades_to_the_same_points(stored):
    moved = re.findall(r"(\d+) move", run("lmgrade", "regrade", cwd=stored / "course").stdout)
    assert moved == ["0"] * len(list(stored.glob("course/submitted/zmuller/*")))


def test_a_work_folder_keeps_every_answer(stored):
    def answers():
        notebooks = [nbformat.read(path, 4) for path in sorted(stored.glob("work/*.ipynb"))]
        cells = [as_cell(cell) for notebook in notebooks for cell in notebook.cells]
        return {(cell.grade_id, cell.source) for cell in cells if cell.is_answer}

    before = answers()
    refresh(stored / "work")
    assert len(before) > 100 and before <= answers()
    for exercise in (stored / "exercises.txt").read_text().split():
        assert find_contract(exercise).id == exercise


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n == NAME else pytest.mark.full) for n in ALL_NAMES]
)
def test_a_released_notebook_runs_and_its_answers_pass(stored, name, run_notebook):
    path = stored / "work" / f"{name}.ipynb"
    if not path.exists():
        pytest.skip("newer than this release")
    notebook = nbformat.read(path, 4)
    if stated_edition(notebook) == stated_edition(student_notebook(name)):
        pytest.skip("today's edition, which test_notebooks.py runs")
    cells = run_notebook(name, notebook, path.parent)
    checks = [cell for cell in cells if cell.grade_id.endswith("-visible")]
    assert checks and all("lm-passed" in cell.outputs[-1].data["text/html"] for cell in checks)


def test_saved_models_predict_what_they_did(stored):
    predicted = json.loads((stored / "models" / "predicted.json").read_text())
    assert len(predicted) >= 7
    for name, figures in predicted.items():
        assert fingerprint(lm.load_model(stored / "models" / name)) == pytest.approx(figures, 1e-4)


def test_the_released_manuals_python_still_works(stored, monkeypatch):
    manual = stored / "manual"
    monkeypatch.chdir(stored)
    failed, tried = doctest.testfile(str(manual / "reference.md"), False, encoding="utf-8")
    assert failed == 0 and tried > 20
    monkeypatch.setenv(STEP_LIMIT_VARIABLE, "2")
    for page, made in {"ngram-models.md": "model.arpa", "models.md": "mine.npz"}.items():
        exec(re.search(r"(?s)```python\n(.*?)```", (manual / page).read_text("utf-8"))[1], {})
        assert (stored / made).stat().st_size > 10_000


@pytest.mark.full
@pytest.mark.parametrize("stored", LATER, indirect=True)
def test_the_released_guides_commands_still_play_a_term(stored):
    follow(stored / "manual" / "instructor.md", stored)
    filled = SYSTEMS["Canvas"].sheet(dict.fromkeys([ZOE, TARDY, ABSENT], 28), {})
    assert (stored / "Downloads" / "filled.csv").read_bytes() == filled
