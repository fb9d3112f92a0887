"""Work folders, course folders and submissions that an earlier edition left behind."""

import json

import nbformat
import pytest

from autograder.simulation.damage import FILE, as_saved, code_cell, position
from autograder.simulation.demo import hand_in
from lmcourse.answers.layout import Layout
from lmcourse.answers.work import Work
from lmcourse.student import work_folder
from lmcourse.student.work_folder import refresh
from lmcourse.support.locations import NOTEBOOKS
from lmcourse.support.notebook_file import cells_of, edition_of, id_from_text, read_notebook
from tests.support.commands import lmgrade_in, run
from tests.support.grading import (
    NAME,
    WRITTEN,
    blank,
    cell,
    editing_source,
    exported,
    inserted,
    model,
)
from tests.support.notebooks import ALL_NAMES, NAMES

HELPER = "def helper():\n    return 1"


def earlier_edition():
    """With other prose above the written answer, no `prune`, and a `dropped` exercise."""
    notebook = blank()
    prose = notebook["cells"][position(notebook, WRITTEN) - 1]
    prose["source"] = "### An older question\n\nIt was put in quite other words than it is today."
    prose["id"] = id_from_text(prose["source"])
    for each in notebook["cells"]:
        each.update(json.loads(json.dumps(each).replace("prune", "dropped")))
        each["id"] = each["id"] if "nbgrader" in each["metadata"] else id_from_text(each["source"])
    notebook["metadata"]["lmcourse"]["edition"] = edition_of(cells_of(notebook))
    return notebook


def answered(notebook):
    cell(notebook, "truncate")["source"] = model("truncate")
    cell(notebook, "dropped")["source"] = "def dropped():\n    return 'mine'"
    return inserted(notebook, "truncate", HELPER)


def test_lab_adds_what_is_missing_and_never_copies_over_a_students_work(tmp_path):
    assert refresh(tmp_path) == ([f"{name}.ipynb" for name in ALL_NAMES], [])
    (tmp_path / FILE).write_text("my answers")
    (tmp_path / f"{NAMES[0]}.ipynb").unlink()
    (tmp_path / work_folder.RECORD).write_text("damaged")
    assert refresh(tmp_path) == ([f"{NAMES[0]}.ipynb"], [])
    assert (tmp_path / FILE).read_text() == "my answers"


def test_an_untouched_notebook_is_updated(tmp_path):
    (tmp_path / FILE).write_bytes(as_saved(earlier_edition())[FILE])
    assert "which you had not written in" in refresh(tmp_path)[1][0]
    assert read_notebook(tmp_path / FILE) == read_notebook(NOTEBOOKS / FILE)


@pytest.mark.parametrize("says_its_edition", [True, False])
def test_answers_are_copied_into_a_new_edition_once(tmp_path, says_its_edition):
    old = answered(earlier_edition())
    if not says_its_edition:
        del old["metadata"]["lmcourse"]
    (tmp_path / FILE).write_bytes(raw := as_saved(old)[FILE])
    news = "\n".join(refresh(tmp_path)[1])
    assert "New to answer: prune" in news and "No longer asked: dropped" in news
    assert "Written question 1" in news and (tmp_path / FILE).read_bytes() == raw
    new = nbformat.read(tmp_path / f"{NAME} (edition 2).ipynb", 4)
    nbformat.validate(new)
    ours = [c.source for c in cells_of(blank())]
    assert [c.source for c in new.cells if c.source not in ours] == [
        model("truncate"),
        HELPER,
        cell(old, "dropped")["source"],
    ]
    assert new.cells[position(new, "truncate") + 1].source == HELPER
    assert len(new.cells) == len(ours) + 2 and refresh(tmp_path) == ([], [])


def test_an_answer_is_copied_into_a_cell_that_the_instructor_made(tmp_path, monkeypatch):
    handed_out = blank()
    cell(handed_out, "truncate")["id"] = "given-by-jupyterlab"
    (bundled := tmp_path / "bundled").mkdir()
    (bundled / FILE).write_bytes(as_saved(handed_out)[FILE])
    monkeypatch.setattr(work_folder, "NOTEBOOKS", bundled)
    (tmp_path / FILE).write_bytes(as_saved(answered(earlier_edition()))[FILE])
    refresh(tmp_path)
    new = {c.id: c.source for c in cells_of(read_notebook(tmp_path / f"{NAME} (edition 2).ipynb"))}
    assert new["given-by-jupyterlab"] == model("truncate")


def test_a_submission_of_an_earlier_edition_is_graded_and_pointed_out(course):
    hand_in(course, "a", NAME, as_saved(answered(earlier_edition())))
    run("lmgrade", "grade", cwd=course)
    row = exported(course)["a"]
    assert (row["status"], row["score"], row["final"]) == ("graded", "4", "")
    assert row["detail"].endswith("The notebook is of another edition. It lacks `prune`.")
    result = json.loads((course / "autograded" / "a" / NAME / "result.json").read_bytes())
    assert result["answers"].keys() == {"truncate"}  # the older prose is not taken for an answer
    lmgrade_in(course, "report")
    assert "edition did not ask" in (course / "reports" / f"{NAME}.html").read_text("utf-8")

    (course / "lmcourse.json").write_text('{"format": 2}')  # which knows of no edition
    with editing_source(course) as source:
        source["cells"][0]["source"] = "# An older title"
    assert f"other editions of {NAME}." in lmgrade_in(course, "init", course).stdout
    updated = lmgrade_in(course, "init", course, "--update").stdout
    assert f"Updated {NAME}." in updated and "Could not keep your edit of any cell" in updated
    assert "An older title" in (course / "superseded/source" / NAME / "1" / FILE).read_text("utf-8")
    assert cells_of(read_notebook(course / "release" / NAME / FILE)) == cells_of(blank())
    assert exported(course)["a"] == row


def test_an_earlier_editions_demo_is_not_run_as_the_students_own_code():
    def runs(training):
        demo = code_cell(training) | {"id": id_from_text("train(1)")}
        demo["metadata"]["tags"] = ["demo"]
        notebook = inserted(answered(earlier_edition()), "setup", demo, "mine()")
        work = Work(cells_of(notebook), Layout(tuple(cells_of(blank()))))
        programs = work.wide_readings(work.layout.exercises[0])
        return {snippet.text for program in programs for snippet in program.snippets}

    assert "mine()" in runs("train(1)") and "train(1)" not in runs("train(1)")
    assert "train(2)" in runs("train(2)")  # which the student has edited


def test_a_newer_format_is_refused_and_left_alone(course, tmp_path):
    (course / "lmcourse.json").write_text('{"format": 99}')
    assert "newer lmcourse" in run("lmgrade", "export", cwd=course, code=2).stderr
    (tmp_path / work_folder.RECORD).write_text('{"format": 2}')
    with pytest.raises(ValueError, match="newer lmcourse"):
        refresh(tmp_path)
    (tmp_path / FILE).write_text(json.dumps(blank() | {"metadata": {"lmcourse": {"format": 2}}}))
    assert "newer lmcourse" in run("lmcourse", "check", tmp_path / FILE, code=2).stderr
