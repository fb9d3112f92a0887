"""What `lmgrade handout --colab` writes, what its first cell refuses, and what comes back."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from autograder.shipping.zips import zip_bytes
from autograder.simulation.damage import FILE
from lmcourse.answers.colab_parts import BEGIN, colab_part, without_colab_parts
from lmcourse.student.saved_check import read_work
from lmcourse.support.notebook_file import cells_of
from lmcourse.support.sealing import unsealed
from tests.grading.test_files_handed_in import as_colab as as_exported_script
from tests.support.colab import as_colab_saves, filled_in, instructors_site, with_form
from tests.support.commands import lmgrade_in
from tests.support.grading import NAME, WRITTEN
from tests.support.notebooks import student_notebook
from tests.support.term import blackboard, work

ZIP = "lmcourse-03.zip"
ANSWERS = {WRITTEN: "YOUR ANSWER HERE", "prune": "def prune(*arguments): return {}"}


@pytest.fixture(scope="module")
def made(new_course, tmp_path_factory):
    course = shutil.copytree(new_course, tmp_path_factory.mktemp("colab") / "nlp")
    lmgrade_in(course, "handout", "03", "--colab")
    return course / "handouts" / "lmcourse-03-colab"


def test_it_is_the_handout_and_its_notebook_with_no_text_changed(made):
    assert sorted(path.name for path in made.iterdir()) == [FILE, ZIP]
    notebook = nbformat.read(made / FILE, as_version=4)
    nbformat.validate(notebook)
    with zipfile.ZipFile(made / ZIP) as archive:
        assert not re.search("autograder|contracts|master|seed", " ".join(archive.namelist()))
    usual = cells_of(student_notebook(NAME))
    diagrams = [cell.source for cell in usual if "image/svg" in cell.source]
    texts = [without_colab_parts(cell.source) for cell in notebook.cells]
    assert texts == ["", *("" if cell.source in diagrams else cell.source for cell in usual)]
    assert all(cell.metadata.id == cell.id for cell in notebook.cells)

    pictures = [cell for cell in notebook.cells if cell.get("outputs")]
    assert len(pictures) == len(diagrams) > 0
    for cell, diagram in zip(pictures, diagrams):
        shown = []
        exec(cell.source, {"display": lambda data, raw, shown=shown: shown.append(data)})
        assert shown == [cell.outputs[0].data]
        assert shown[0]["text/html"].endswith(diagram.removeprefix("<img"))


def test_no_recording_holds_an_array_that_colabs_numpy_cannot_read(made):
    with zipfile.ZipFile(made / ZIP) as archive:
        recording = archive.read("lmcourse-03/lmcourse/bundled/notebooks/course.checks")
    pickles = [unsealed(each["sealed"]) for each in json.loads(recording)["exercises"].values()]
    assert any(b"ndarray" in each for each in pickles)
    assert not any(b"_frombuffer" in each for each in pickles)


def first_cell_says(made, folder, **form):
    """In a Python that has no package at all."""
    source = with_form(nbformat.read(made / FILE, as_version=4).cells[0].source, **form)
    python = [sys.executable, "-I", "-S", "-X", "utf8", "-"]
    settings = {"cwd": folder, "env": {"HOME": str(folder)}, "encoding": "utf-8"}
    done = subprocess.run(python, input=source, capture_output=True, **settings)
    return done.stdout + done.stderr.partition("NotSetUp: ")[2]


def test_the_first_cell_says_what_is_wrong_with_each_zip(made, tmp_path):
    assert f"Get {ZIP} from where you got this notebook" in first_cell_says(made, tmp_path)
    older = json.dumps({"metadata": {"lmcourse": {"edition": "older"}}}).encode()
    inside = "x/lmcourse/bundled/notebooks"
    (tmp_path / "cut.zip").write_bytes((made / ZIP).read_bytes()[:50_000])
    (tmp_path / "older.zip").write_bytes(zip_bytes({f"{inside}/{FILE}": older}))
    (tmp_path / "other.zip").write_bytes(zip_bytes({f"{inside}/04_smoothing.ipynb": older}))
    (tmp_path / "index.html").write_text("<!DOCTYPE html>Sign in")
    with instructors_site(tmp_path) as address:
        said = first_cell_says(made, tmp_path, COURSE_ZIP=address)
        assert "404" in first_cell_says(made, tmp_path, COURSE_ZIP=f"{address}{ZIP}")
    assert "cut.zip is cut off" in said and "older.zip has another edition" in said
    assert f"other.zip is not a handout with the notebook {NAME}" in said
    assert f"{address} is a web page" in said
    assert "Drive could not be opened" in first_cell_says(made, tmp_path, KEEP_IN_DRIVE=True)
    assert not (tmp_path / ".lmcourse-colab").exists()
    assert "still graded" in first_cell_says(made, tmp_path, COURSE_ZIP="older.zip")


@pytest.mark.parametrize("address", ["http://example.org/", "example.org/a.zip", "https://a/\nb"])
def test_an_address_that_is_unsafe_or_useless_is_refused(course, address):
    said = lmgrade_in(course, "handout", "03", "--address", address, code=2).output
    assert "starts with https://" in said and not (course / "handouts").exists()


def test_whatever_colab_gives_back_gets_the_same_score(made, term, tmp_path):
    notebook = filled_in(made / FILE, **ANSWERS)
    notebook.cells[0].source = with_form(notebook.cells[0].source, KEEP_IN_DRIVE=True)
    copy = f"Copy_of_{FILE}"
    handed_in = {
        "laptop": (FILE, work(**ANSWERS)),
        "whole": (f"Copy of {FILE}", as_colab_saves(notebook)),
        "ids": (copy, as_colab_saves(notebook, with_metadata=False)),
        "bare": (copy, as_colab_saves(notebook, with_metadata=False, with_ids=False)),
        "script": (f"copy_of_{NAME}.py", as_exported_script(notebook)),
    }
    files = {}
    for student, (file, content) in handed_in.items():
        files |= blackboard(student, "01-10", content, file)
        (tmp_path / file).write_bytes(content)
        own = [placed.cell.source for placed in read_work(tmp_path / file).placed if placed.is_own]
        assert not re.search("_set_up|image/svg|@title", "".join(own)), student
    term.take_and_grade(files)
    rows = term.rows()
    [score] = {row["auto_score"] for row in rows.values()}
    assert 0 < float(score) < 28 and rows.keys() == handed_in.keys()
    # No line of ours was taken for a written answer. In a script a marker always looks for one.
    assert {row["final"] for student, row in rows.items() if student != "script"} == {score}
    assert "_set_up" not in term.markers_copy("whole")


def test_what_a_student_writes_beside_a_part_for_colab_stays_theirs():
    part = colab_part("Diagram", "display(1)")
    assert without_colab_parts(f"import a\n{part}\nb = 1\n{part}") == "import a\n\nb = 1\n"
    assert without_colab_parts(unended := f"{BEGIN}\ndef answer(): ...") == unended
