"""Adding an exercise as docs/writing-an-exercise.md says, with the slips that people make."""

import re
import shutil

import pytest

from autograder import hidden
from autograder.authoring import masters
from lmcourse.exercises import ch02_chain_rule, registry
from lmcourse.exercises.checking import visible_report
from tests.support.commands import ROOT

PAGE = (ROOT / "docs" / "writing-an-exercise.md").read_text("utf-8")
REFERENCE, CONTRACT, HIDDEN = re.findall(r"(?s)```python\n(.*?)```", PAGE)


@pytest.fixture
def names(monkeypatch):
    names = {**vars(ch02_chain_rule), "hidden": hidden}
    exec(REFERENCE + CONTRACT, names)
    contracts = [*ch02_chain_rule.CONTRACTS, names["SENTENCE_LENGTHS"]]
    monkeypatch.setattr(ch02_chain_rule, "CONTRACTS", contracts)
    yield names
    registry.find_contract.cache_clear()


@pytest.fixture
def master(tmp_path):
    return shutil.copy(masters.MASTERS / "02_chain_rule.py", tmp_path / "02_chain_rule.py")


def test_the_pages_example_is_a_working_exercise(names):
    def answer(text):
        return {len(s): sum(len(t) == len(s) for t in text) / len(text) for s in text}

    assert visible_report("sentence_lengths", answer).passed
    assert eval(HIDDEN, names | {"sentence_lengths": answer}).points == 1.5
    assert visible_report("sentence_lengths", lambda text: {}).share < 1


def test_the_build_gives_the_cells_to_paste_and_names_each_slip(names, master):
    with pytest.raises(ValueError, match="has no cells for sentence_lengths") as error:
        masters.read_master(master)
    before, cells = master.read_text("utf-8") + "\n", str(error.value).split("\n\n", 1)[1]
    master.write_text(before + cells, "utf-8")
    assert "YOUR CODE" in masters.student_version(masters.read_master(master)).cells[-3].source
    for right, wrong, cure in [
        ("(2 points)", "(3 points)", r"needs a heading .*\(2 points\)"),
        ('"points": 1.5', '"points": 1', "'sentence_lengths-hidden' and 1.5 points"),
        ('"grade_id": "sentence_lengths"', '"grade_id": "lengths"', "lengths. Add its contract"),
    ]:
        master.write_text(before + cells.replace(right, wrong), "utf-8")
        with pytest.raises(ValueError, match=cure):
            masters.read_master(master)
