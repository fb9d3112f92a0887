"""Each of nbgrader's commands does what `lmgrade` does, or is refused. The buttons call these."""

import json
from copy import deepcopy

import pytest

from autograder.simulation.damage import FILE, as_saved
from autograder.simulation.demo import hand_in
from lmcourse.support.atomic_files import replace_file
from tests.support.commands import run
from tests.support.grading import NAME, WRITTEN, cell, configure, editing_source, own_cell
from tests.support.lms import rows_of
from tests.support.term import blackboard, text_of, work

DONE, LESS = work(**{WRITTEN: ""}), work(**{WRITTEN: ""}, prune="")


def nbgrader(term, *arguments, code=0, cwd=None, **environment):
    done = run("nbgrader", *arguments, cwd=cwd or term.root, code=code, **environment)
    assert "Traceback" not in done.stderr
    return done.stderr


def test_autograde_takes_a_renamed_file_and_sets_an_old_mark_aside(term):
    term.take_and_grade(blackboard("a", "01-10", work(), "mine.ipynb"))
    term.mark("a", 3)
    nbgrader(term, "autograde", NAME, "--force", "--student", "a")
    assert term.uploaded("a") == ["31"] and len(term.feedback_zip()[0]) == 1
    term.take(blackboard("a", "01-11", work(**{WRITTEN: "No idea"}), "mine.ipynb"))
    nbgrader(term, "autograde", NAME)
    assert term.uploaded("a") == ["old"] and "No idea" in term.markers_copy("a")
    assert "No student 'b'" in nbgrader(term, "autograde", NAME, "--student", "b", code=1)


def test_generate_feedback_and_export_show_our_scores(term):
    term.run("due", "03", "2026-09-01 23:59", "--per-day", "10")
    late, cut_off = blackboard("a", "03-10", DONE), blackboard("b", "01-10", DONE[:900])
    term.take_and_grade(late | cut_off | blackboard("c", "01-10", work()))
    nbgrader(term, "generate_feedback", NAME)
    pages = term.pages_as_they_are()
    assert "21.8 of 31" in pages["a"] and "no grade yet" in pages["b"] and pages == term.pages()
    assert {path.suffix for path in term.root.glob("feedback/*/*/*")} == {".html"}

    (term.root / "grades.csv").write_text("the LMS's sheet")
    assert "is no earlier export" in nbgrader(term, "export", code=1)
    nbgrader(term, "export", "--to", "all.csv", "--assignment", f"['{NAME}']")
    rows = rows_of((term.root / "all.csv").read_text("utf-8"))
    assert {row["student_id"]: row["score"] for row in rows} == {"a": "21.8", "b": "", "c": ""}


def test_generate_follows_a_new_test_cell_and_never_loses_the_release(term):
    released = term.root / "release" / NAME / FILE
    term.take_and_grade(blackboard("a", "01-10", DONE))
    with editing_source(term.root) as source:
        added = deepcopy(cell(source, "prune-visible")) | {"id": "more", "source": "assert prune"}
        added["metadata"]["nbgrader"]["grade_id"] = "more"
        source["cells"].append(added)
    nbgrader(term, "generate_assignment", NAME, "--force")
    assert cell(json.loads(good := released.read_bytes()), "more")["source"] == ["assert prune"]
    term.grade()
    assert term.uploaded("a") == ["29"]
    with editing_source(term.root) as source:
        cell(source, "prune")["source"] = "### BEGIN SOLUTION\nand no end"
    assert "Mend it" in nbgrader(term, "generate_assignment", NAME, "--force", code=1)
    assert released.read_bytes() == good


def test_what_cannot_work_is_refused_with_the_cure(term):
    hand_in(term.root, "a", NAME, {FILE: DONE})
    term.grade()
    assert "lmgrade import" in nbgrader(term, "zip_collect", NAME, code=1)
    assert "lmgrade feedback --zip" in nbgrader(term, "release_feedback", NAME, code=1)
    assert "lmgrade import" in nbgrader(term, "collect", NAME, code=1)
    assert "lmgrade handout" in nbgrader(term, "release_assignment", NAME, code=1)


def test_a_dry_run_leaves_an_ordinary_assignment_to_nbgrader(term):
    cells = [
        own_cell("x", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", solution=True),
        own_cell("x-test", "assert x == 1", grade=True, points=1),
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    replace_file(term.root / "source" / "ps1" / "ps1.ipynb", json.dumps(notebook).encode())
    hand_in(term.root, "a", "ps1", as_saved(notebook, "ps1.ipynb"))
    assert "1 of 1 submissions have a grade" in term.run("regrade", "ps1", "--dry-run").output
    assert "Left ps1 to nbgrader" in term.run("grade").output


@pytest.fixture
def student(term, tmp_path):
    """The folder of a student who shares an exchange with the course."""
    (home := tmp_path / "student").mkdir()
    (tmp_path / "exchange").mkdir()
    (home / "nbgrader_config.py").write_text("c = get_config()\n")
    for folder in (term.root, home):
        configure(folder, f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
        configure(folder, f"c.Exchange.cache = {str(tmp_path / 'cache')!r}")
        configure(folder, "c.CourseDirectory.course_id = 'nlp'")
    return home


def test_through_the_exchange_nothing_is_stale_or_overwritten(term, student):
    with editing_source(term.root) as source:
        source["cells"][0]["source"] += "\nHand this in by Tuesday."
    nbgrader(term, "release_assignment", NAME)
    nbgrader(term, "fetch_assignment", NAME, cwd=student)
    mine = student / NAME / FILE
    assert b"by Tuesday" in mine.read_bytes() and b"BEGIN HIDDEN" not in mine.read_bytes()

    for attempts in ([LESS], [DONE, DONE[:900]]):
        for content in attempts:
            mine.write_bytes(content)
            nbgrader(term, "submit", NAME, cwd=student)
        nbgrader(term, "collect", NAME, "--update")
    [who] = (path.name for path in term.root.glob("submitted/*"))
    kept = [path.read_bytes() for path in sorted(term.root.glob("superseded/*/*/*/*.ipynb"))]
    assert term.filed(who)[FILE] == DONE and sorted(kept) == sorted([LESS, DONE[:900]])

    hand_in(term.root, "by email", NAME, {FILE: DONE})
    term.grade()
    assert "by email has no page, or did not use" in nbgrader(term, "release_feedback", NAME)
    nbgrader(term, "fetch_feedback", NAME, cwd=student)
    [page] = student.glob(f"{NAME}/feedback/*/*.html")
    assert "28 of 31 points" in text_of(page.read_text("utf-8"))


@pytest.mark.full
def test_a_teams_sender_gets_their_own_page_and_not_a_team_mates(term, student):
    nbgrader(term, "release_assignment", NAME)
    nbgrader(term, "fetch_assignment", NAME, cwd=student)
    (student / NAME / FILE).write_bytes(DONE)
    nbgrader(term, "submit", NAME, "--student", "ann", cwd=student)
    term.take({f"zed/{FILE}": LESS}, roster="username,group\nann,one\nbob,one\nzed,two\n")
    nbgrader(term, "collect", NAME)
    term.grade()
    assert term.uploaded("ann", "bob") == ["28", "28"]
    assert "bob has no page, or did not use" in nbgrader(term, "release_feedback", NAME)
    nbgrader(term, "fetch_feedback", NAME, cwd=student)
    [page] = student.glob(f"{NAME}/feedback/*/*.html")
    assert "Student ann" in text_of(page.read_text("utf-8"))


@pytest.mark.full
def test_an_ordinary_assignment_is_collected_without_its_links_or_its_false_time(term, student):
    (term.root / "source" / "ps1").mkdir()
    entry = student.parent / "exchange" / "nlp" / "inbound" / "ann+ps1+2020-01-01 00:00:00 UTC+x"
    entry.mkdir(parents=True)
    (entry / "mine.txt").write_text("mine")
    (entry / "hers.ipynb").symlink_to(term.root / "source" / NAME / FILE)
    (entry.parent / "bob+ps1+junk").mkdir()
    said = nbgrader(term, "collect", "ps1")
    assert "Left out 'hers.ipynb'" in said and "Its name holds no time" in said
    filed = term.root / "submitted" / "ann" / "ps1"
    assert sorted(path.name for path in filed.iterdir()) == ["mine.txt", "timestamp.txt"]
    assert not (filed / "timestamp.txt").read_text().startswith("2020")
