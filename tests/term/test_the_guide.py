"""Every command in the instructor's guide, in order, on a simulated Canvas class."""

import re
import shlex
import shutil
from datetime import datetime

from autograder.cli import app
from autograder.simulation.damage import FILE, as_saved
from tests.support.browser import serving
from tests.support.commands import ROOT, command, lmgrade_in
from tests.support.grading import NAME, solved
from tests.support.lms import ABSENT, SYSTEMS, TARDY, ZOE, rows_of, zipped

GUIDE = (ROOT / "docs" / "instructor.md").read_text("utf-8")
LINES = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)).splitlines()


def test_the_guides_commands_play_a_term(new_course, tmp_path):
    shutil.copytree(new_course, tmp_path / "nlp")  # so that `init` has little to do
    canvas, work, downloads = SYSTEMS["Canvas"], as_saved(solved())[FILE], tmp_path / "Downloads"
    downloads.mkdir()
    (downloads / "grades.csv").write_bytes(canvas.sheet({}, {}))
    files = canvas.files(ZOE, datetime(2026, 9, 1), work, False)
    files |= canvas.files(TARDY, datetime(2026, 9, 3), work, False) | {"by email.ipynb": work}
    zipped(downloads / "submissions.zip", files)
    folder = tmp_path
    assert LINES[0] == "lmgrade demo ~/demo"  # which has a test of its own
    for line in LINES[1:]:
        program, *arguments = (word.replace("~", str(tmp_path)) for word in shlex.split(line))
        if program == "cd":
            folder = folder / arguments[0]
        elif arguments == ["open"]:
            with serving(command(program, *arguments), tmp_path / "home", cwd=folder):
                pass
        else:
            lmgrade_in(folder, *arguments)
    scores = dict.fromkeys([ZOE, TARDY, ABSENT], 28)
    assert (downloads / "filled.csv").read_bytes() == canvas.sheet(scores, {})
    totals = rows_of((folder / "totals.csv").read_text("utf-8"))
    assert [row["total"] for row in totals] == ["0", "0", "28", "28", "28"]
    made = ["handouts/lmcourse-00-03.zip", f"reports/{NAME}.html", f"gradescope/{NAME}.zip"]
    assert all((folder / path).exists() for path in [*made, f"uploads/{NAME}_feedback.zip"])


def test_the_guide_uses_every_command_that_a_term_needs():
    used = {line.split()[1] for line in LINES}
    assert {each.name for each in app.registered_commands} - used == {"build", "roster"}
