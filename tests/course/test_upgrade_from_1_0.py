"""A course folder of 1.0.0 is upgraded with its marks, and each grade that moves is told."""

import json
import re
import shutil
import zipfile

import nbformat
import pytest

from autograder.grading.submission import grade_submission, job_for
from autograder.website.site import make_site
from lmcourse.support.notebook_file import as_cell
from tests.released import unpacked
from tests.support.commands import run
from tests.support.grading import make_judge
from tests.support.guide import follow
from tests.support.killing import killed_at
from tests.support.lms import ABSENT, SYSTEMS, TARDY, ZOE, rows_of
from tests.support.notebooks import ALL_NAMES, CONTRACTS, RETIRED, cell_named, contracts_of, submit
from tests.support.term import Term

WITH_OPTIONAL_PARTS = {"01", "04", "06", "07", "09", "10", "11", "12"}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.upgrading.steps.machine_zone", lambda: "UTC")
    return unpacked("1.0.0", tmp_path)


def by_student(text):
    return {(row["assignment"][:2], row["student"]): row for row in rows_of(text)}


def test_every_chapter_of_a_course_opens_and_regrades_to_the_same_points(stored):
    course, then = stored / "course", by_student((stored / "course.csv").read_text("utf-8"))
    records = {name: (course / name).read_bytes() for name in ("gradebook.db", "lmcourse.json")}
    opened = run("lmgrade", "export", "--by=exercise", cwd=course)
    regraded = run("lmgrade", "regrade", cwd=course).stdout
    assert regraded.count("Of 3 that were graded before, 0 move.") == 12
    again = run("lmgrade", "export", "--by=exercise", cwd=course)
    unsaid = " The notebook is of another edition."  # where only its prose differs
    assert again.stdout == opened.stdout.replace(unsaid, "").replace(unsaid.strip(), "")
    assert "Upgraded" not in again.stderr

    now, moved = by_student(opened.stdout), []
    for (chapter, student), old in then.items():
        new = now[chapter, student]
        may_move = {"score", "max_score", "late_penalty"} if chapter in WITH_OPTIONAL_PARTS else ()
        assert {column for column in old if old[column] != new[column]} <= {"detail", *may_move}
        if old["score"] and may_move:
            scores = ["{score} of {max_score}".format(**row) for row in (old, new)]
            moved.append(f"  {student}: {scores[0]} -> {scores[1]}")
    listed = re.findall(r"(?m)^(  .*?)(?:, not final)?\. Optional parts", opened.stderr)
    assert listed == moved and len(moved) == 24 == opened.stderr.count(" -> ")
    assert now["04", ZOE.login]["final"] == now["04", ZOE.login]["max_score"]
    assert "before_upgrade.zip" in opened.stderr
    with zipfile.ZipFile(course / "before_upgrade.zip") as kept:
        assert {name: kept.read(name) for name in records} == records
    assert "Clear, and to the point." in Term(course).pages()[ZOE.login]


def test_an_update_keeps_the_edits_in_every_chapter(stored):
    assert "Could not keep" not in Term(stored / "course").run("init", ".", "--update").output
    sources = [path.read_text("utf-8") for path in stored.glob("course/source/*/*.ipynb")]
    assert sum("Hand this in by Tuesday." in text for text in sources) == 13
    assert len(sources) == len(ALL_NAMES)  # with the chapters that are new since
    for cells in (json.loads(text)["cells"] for text in sources if "Tuesday" in text):
        assert as_cell(cells[0]).source.startswith("# ") and "Tuesday" in str(cells[:3])
    assert not any("lmcourse.exercises.ch" in text for text in sources)


def assert_mended(term):
    term.grade()
    # A blank answer, a cut-off second attempt, no mishap, LATE, and "No idea" under an old mark.
    students = ["a_lee", "alee2", "asent", "toneil", "zmuller"]
    assert term.uploaded(*students) == ["28", "old", "31", "old", "old"]
    assert [term.rows()[student]["score"] for student in students] == ["28", "", "31", "", "28"]
    assert term.rows()["alee2"]["auto_score"] == "28"  # 1.0.0 kept no time of that attempt
    assert "had 3 of 3" in term.markers_copy("zmuller")
    listed = (term.root / "reports" / "upgrade.txt").read_text("utf-8")
    assert re.findall(r"(?m)^  (\w+): (.*?) ->", listed) == [
        ("a_lee", "31 of 31"),
        ("alee2", "no grade"),
        ("toneil", "26.9 of 31"),
        ("zmuller", "31 of 31"),
    ]


def test_wrong_grades_are_mended_and_the_instructor_is_told_whose_and_why(stored):
    said = run("lmgrade", "report", cwd=stored / "mishaps", TZ="UTC").stderr
    assert "zmuller: 31 of 31 -> 28 of 31, not final. A mark may have been given for an" in said
    assert "toneil: 26.9 of 31 -> no score yet. May be late, but the time is not known" in said
    assert_mended(Term(stored / "mishaps"))


def test_making_a_site_upgrades_the_course_first(stored):
    said = []
    with pytest.raises(ValueError, match="99"):
        make_site(stored / "site", stored / "mishaps", ["99"], "A title", said.append)
    assert "zmuller: 31 of 31 -> 28 of 31" in "\n".join(said)


def test_an_upgrade_that_is_killed_is_finished_by_the_next_command(stored, pytestconfig):
    term, number, was_killed = Term(stored / "term"), 0, True
    while was_killed:
        shutil.rmtree(term.root, ignore_errors=True)
        shutil.copytree(stored / "mishaps", term.root)
        was_killed = killed_at(number, lambda: term.run("roster"), term.root)
        assert_mended(term)
        number += 1 if pytestconfig.getoption("--full") else 4
    assert number > 20


def test_a_course_with_deadlines_in_utc_is_asked_about_its_zone_and_not_moved(stored):
    def in_the_west(*arguments):
        return run("lmgrade", *arguments, cwd=stored / "mishaps", TZ="America/Los_Angeles")

    asked = in_the_west("due", "03")
    assert "2026-09-01 23:59 (UTC)" in asked.stdout and "--keep clock" in asked.stderr
    in_the_west("timezone", "America/Los_Angeles", "--keep", "clock")
    settled = in_the_west("due", "03")
    assert "2026-09-01 23:59 (America/Los_Angeles)" in settled.stdout and not settled.stderr


@pytest.mark.parametrize("name", sorted({CONTRACTS[exercise] for exercise in RETIRED}))
def test_a_retired_exercise_earns_the_points_of_the_one_in_its_place(stored, course, name):
    notebook = nbformat.read(stored / "work" / f"{name}.ipynb", 4)
    successors = [contract for contract in contracts_of(name) if contract.replaces]
    assert {contract.replaces for contract in successors} <= set(RETIRED)
    with make_judge(course, name) as judge:

        def earned():
            folder = submit(course, "simulated", name, notebook).parent
            result, _ = grade_submission(job_for(judge.course, "simulated", name, folder), judge)
            marks = {mark.cell: mark for mark in result.marks}
            told = f"`{successors[0].replaces}` counted in place of `{successors[0].id}`"
            is_counted = marks[f"{successors[0].id}-hidden"].points is not None
            assert (told in " ".join(result.repairs)) == is_counted
            tests = [marks[f"{c.id}-{kind}"] for c in successors for kind in ("visible", "hidden")]
            return {mark.points and mark.points / mark.max_points for mark in tests}

        assert earned() == {1}
        for contract in successors:
            cell_named(notebook, contract.replaces).source = f"def {contract.replaces}(*_): pass"
        # What was optional then cannot cost points now, so a person decides.
        assert earned() == {None if name[:2] == "09" else 0}


def test_its_guides_commands_still_play_a_term(stored, new_course):
    shutil.copytree(new_course, stored / "nlp")
    follow(stored / "manual" / "instructor.md", stored)
    # That guide never gives the time of the late work, so its cell is left alone.
    filled = SYSTEMS["Canvas"].sheet(dict.fromkeys([ZOE, ABSENT], 28), {})
    assert (stored / "Downloads" / "filled.csv").read_bytes() == filled
    assert Term(stored / "nlp").rows()[TARDY.login]["auto_score"] == "28"
