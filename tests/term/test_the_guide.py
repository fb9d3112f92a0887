"""Every command in the instructor's guide, in order, on a simulated Canvas class."""

import shutil

from autograder.cli import app
from tests.support.commands import ROOT
from tests.support.grading import NAME
from tests.support.guide import commands_of, follow
from tests.support.lms import ABSENT, SYSTEMS, TARDY, ZOE, rows_of

GUIDE = ROOT / "docs" / "instructor.md"


def test_the_guides_commands_play_a_term(new_course, tmp_path):
    folder = shutil.copytree(new_course, tmp_path / "nlp")  # so that `init` has little to do
    follow(GUIDE, tmp_path)
    filled = SYSTEMS["Canvas"].sheet(dict.fromkeys([ZOE, TARDY, ABSENT], 28), {})
    assert (tmp_path / "Downloads" / "filled.csv").read_bytes() == filled
    totals = rows_of((folder / "totals.csv").read_text("utf-8"))
    assert [row["total"] for row in totals] == ["0", "0", "28", "28", "28"]
    made = ["handouts/lmcourse-00-03.zip", f"reports/{NAME}.html", f"gradescope/{NAME}.zip"]
    assert all((folder / path).exists() for path in [*made, f"uploads/{NAME}_feedback.zip"])


def test_the_guide_uses_every_command_that_a_term_needs():
    used = {line.split()[1] for line in commands_of(GUIDE)}
    assert {each.name for each in app.registered_commands} - used == {"build", "roster"}
