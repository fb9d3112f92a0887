"""What a release stored opens whole today.

Each zip in tests/released was written by that release: a graded course with a simulated class, its
export, a work folder, a saved model with its predictions, and the ids of the exercises.
"""

import json
import shutil

import pytest

import lmcourse as lm
from lmcourse.exercises.registry import find_contract
from lmcourse.student.work_folder import refresh
from tests.support.commands import ROOT, run
from tests.support.lms import rows_of


@pytest.mark.parametrize("archive", sorted(ROOT.glob("tests/released/*.zip")), ids=lambda p: p.stem)
def test_what_a_release_stored_opens_whole(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    then = rows_of((tmp_path / "export.csv").read_text("utf-8"))

    def now():
        rows = rows_of(run("lmgrade", "export", "--by", "exercise", cwd=tmp_path / "course").stdout)
        return [{column: row[column] for column in then[0]} for row in rows]

    assert now() == then
    assert ", 0 move" in run("lmgrade", "regrade", cwd=tmp_path / "course").stdout
    assert now() == then

    [notebook] = (tmp_path / "work").glob("*.ipynb")
    answers = notebook.read_bytes()
    assert refresh(tmp_path / "work")[0] and notebook.read_bytes() == answers

    predicted = json.loads((tmp_path / "model.json").read_text())
    assert lm.load_model(tmp_path / "model.npz").next_words(["a"]) == pytest.approx(predicted, 1e-4)
    for exercise in (tmp_path / "exercises.txt").read_text().split():
        assert find_contract(exercise).id == exercise
