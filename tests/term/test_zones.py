"""A deadline means what the instructor's clock showed."""

import pytest

from autograder.simulation.damage import FILE
from autograder.simulation.demo import hand_in
from tests.support.commands import run
from tests.support.grading import NAME, WRITTEN, configure
from tests.support.killing import killed_at
from tests.support.term import Term, blackboard, work

DONE, WEST = work(**{WRITTEN: ""}), "America/Los_Angeles"
EVENING = b"2026-09-01 20:00:00 -0700"


def test_a_new_course_takes_the_machines_zone_and_keeps_it_elsewhere(tmp_path):
    term = Term(tmp_path / "course")
    assert WEST in run("lmgrade", "init", term.root, TZ=WEST).stdout
    due = run("lmgrade", "due", "03", "2026-09-01 23:59", "--per-day=10", cwd=term.root, TZ=WEST)
    assert f"23:59 ({WEST})" in due.stdout
    hand_in(term.root, "a", NAME, {FILE: DONE, "timestamp.txt": EVENING})
    term.grade()
    assert term.uploaded("a") == ["28"] and not term.run("export").stderr


@pytest.fixture
def moved(term):
    """Its times were entered in UTC, and then the config was given another zone."""
    term.run("timezone", "UTC")
    term.run("due", "03", "2026-09-01 23:59", "--per-day", "10")
    term.run("due", "02", "2026-08-01 23:59")
    term.take(blackboard("b", "01-22", DONE) | blackboard("c", "02-22", DONE))
    term.run("due", "03", "2026-09-02 23:59", "--student", "c")
    hand_in(term.root, "a", NAME, {FILE: DONE, "timestamp.txt": EVENING})
    term.grade()
    configure(term.root, f"c.Calendar.timezone = {WEST!r}")
    return term


def test_setting_the_zone_later_moves_nothing_and_asks(moved):
    shown = moved.run("due", "03")
    assert "2026-09-01 23:59 (UTC)" in shown.stdout and "--keep clock" in shown.stderr
    assert moved.uploaded("a", "b", "c") == ["old", "28", "28"]
    assert "lmgrade timezone" in moved.run("due", "04", "2026-10-01", code=2).stderr
    assert "Add --keep clock" in moved.run("timezone", WEST, code=2).stderr
    assert "no time zone" in moved.run("timezone", "Mars", code=2).stderr


@pytest.mark.parametrize(
    ("answer", "due", "scores"),
    [
        ([WEST, "--keep", "clock"], "23:59", ["28", "28", "28"]),
        ([WEST, "--keep", "moment"], "16:59", ["24.9", "28", "28"]),
        (["UTC"], "23:59", ["24.9", "28", "28"]),
    ],
)
def test_it_is_asked_once(moved, answer, due, scores):
    moved.run("timezone", *answer)
    shown = moved.run("due", "03")
    assert f"2026-09-01 {due} ({answer[0]})" in shown.stdout and not shown.stderr
    assert moved.uploaded("a", "b", "c") == scores
    assert "unchanged" in moved.take(blackboard("b", "01-22", DONE))


def test_no_time_moves_twice_when_the_change_is_killed(moved):
    def change():
        moved.run("timezone", WEST, "--keep", "clock")

    number = 0
    while killed_at(number, change, moved.root):
        number += 1
    assert number > 4 and "c has until 2026-09-02 23:59" in moved.run("due", "03").stdout
    assert all("01 23:59" in moved.run("due", name).stdout for name in ("02", "03"))
    assert moved.rows()["b"]["handed_in"] == "2026-09-01 22:00"
