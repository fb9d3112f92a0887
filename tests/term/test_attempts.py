"""Every attempt is kept, and the latest that can be graded counts."""

import shutil

import pytest

from autograder.simulation.damage import FILE, as_saved
from tests.support import notebooks
from tests.support.grading import NAME, WRITTEN
from tests.support.killing import killed_at
from tests.support.term import blackboard, work

FULL, LESS = work(**{WRITTEN: ""}), work(**{WRITTEN: ""}, prune="")  # 28 and 24
OTHER = as_saved(notebooks.student_notebook("04_smoothing"))[FILE]


@pytest.fixture
def term(term):
    term.run("due", "03", "2026-09-01 23:59", "--per-day", "10")
    return term


def test_canvass_files_of_one_attempt_are_all_filed(term):
    term.take_and_grade({"a_1_10_lab-3.ipynb": FULL, "a_1_11_lab-4.ipynb": OTHER})
    assert term.filed("a-1") == {"lab-3.ipynb": FULL, "lab-4.ipynb": OTHER}
    assert term.uploaded("a-1") == ["28"]


def test_a_file_that_only_looks_like_a_second_upload_does_not_replace_the_work(term):
    term.take_and_grade({"a_1_10_lab.ipynb": FULL, "a_1_11_lab-4.ipynb": OTHER})
    assert term.uploaded("a-1") == ["28"]


def test_in_plain_folders_the_latest_counts_in_whatever_order_they_come(term):
    for hour, content in (("20:00", FULL), ("10:00", LESS)):
        said = term.take({f"a/{FILE}": content, "a/timestamp.txt": f"2026-09-01 {hour}"})
    term.grade()
    assert term.uploaded("a") == ["28"] and term.rows()["a"]["handed_in"] == "2026-09-01 20:00"
    assert "Attempt 2 of 2 counts" in said
    assert (term.root / "superseded" / "a" / NAME / "1" / FILE).read_bytes() == LESS


@pytest.mark.parametrize("late", [FULL[:9000], b"", OTHER], ids=["cut off", "empty", "another"])
@pytest.mark.parametrize("how", ["in order", "reversed", "together"])
def test_a_later_file_that_cannot_be_graded_does_not_undo_the_work(term, late, how):
    first, second = blackboard("a", "01-10", FULL), blackboard("a", "03-10", late)
    orders = {"in order": [first, second], "reversed": [second, first]}
    for download in orders.get(how, [first | second]):
        term.take_and_grade(download)
    assert term.uploaded("a") == ["28"]
    for text in (term.report(), term.pages()["a"], term.rows()["a"]["detail"]):
        assert "Attempt 1 of 2 counts, as the latest cannot be graded" in text


def test_one_command_lists_the_attempts_and_makes_any_of_them_count(term):
    both = blackboard("a", "01-10", LESS) | blackboard("a", "03-10", FULL)
    term.take_and_grade(both)
    assert term.uploaded("a") == ["21.8"]
    listed = term.run("attempts", "03", "a").stdout
    assert " 1          2026-09-01 10:00" in listed and " 2  counts  2026-09-03 10:00" in listed
    assert "has 2 attempts" in term.run("attempts", "03", "a", "--use", 3, code=2).stderr
    term.run("attempts", "03", "a", "--use", 1)
    assert term.uploaded("a") == ["old"]
    term.take_and_grade(both)  # which does not undo the choice
    assert term.uploaded("a") == ["24"] and "as the instructor chose" in term.report()
    term.run("attempts", "03", "a", "--use", 2)
    term.grade()
    assert term.uploaded("a") == ["21.8"]


def moved_back(earlier, current):
    shutil.rmtree(current)
    earlier.rename(current)


def copied_back(earlier, current):
    shutil.copy(earlier / FILE, current / FILE)


@pytest.mark.parametrize("put_back", [moved_back, copied_back])
@pytest.mark.parametrize(
    "downloads",
    [
        [blackboard("a", "01-10", LESS), blackboard("a", "03-10", FULL)],
        [{f"a_1_5_{FILE}": LESS}, {f"a_LATE_1_6_{FILE}": FULL}],
    ],
    ids=["Blackboard", "Canvas"],
)
def test_an_attempt_that_is_put_back_by_hand_has_its_own_time(term, put_back, downloads):
    for download in downloads:
        term.take_and_grade(download, roster="user id,username\n1,a\n")
    put_back(term.root / "superseded" / "a" / NAME / "1", term.root / "submitted" / "a" / NAME)
    term.grade()
    assert term.uploaded("a") == ["24"]


def test_importing_an_old_download_again_changes_nothing(term):
    old, new = ({f"A_7_assignsubmission_file/{FILE}": content} for content in (LESS, FULL))
    for download in (old, new, old):
        term.take(download)
    assert term.filed("a-7") == {FILE: FULL}


def test_a_student_called_source_is_not_given_the_old_sources(term):
    shutil.copytree(term.root / "source" / NAME, term.root / "superseded/source" / NAME / "1")
    term.take({f"source/{FILE}": b""})
    assert term.filed("source") == {FILE: b""}


def test_a_killed_import_never_leaves_a_wrong_grade_and_the_next_one_mends(term, tmp_path):
    term.take_and_grade(blackboard("a", "01-10", LESS), roster="username\na\nb\n")
    download = blackboard("a", "01-11", FULL) | blackboard("b", "01-11", FULL)
    before, number, was_killed = shutil.copytree(term.root, tmp_path / "before"), 0, True
    while was_killed:
        shutil.rmtree(term.root)
        shutil.copytree(before, term.root)
        was_killed = killed_at(number, lambda: term.take(download), term.root)
        scores = term.uploaded("a", "b", options=["--missing-as-zero"])
        is_untouched = (term.filed("a").get(FILE), term.filed("b")) == (LESS, {})
        assert scores == ["old", "old"] or (is_untouched and scores == ["24", "0"])
        term.take(download)
        assert term.filed("a")[FILE] == term.filed("b")[FILE] == FULL
        assert [path.read_bytes() for path in term.root.glob("superseded/*/*/*/*.ipynb")] == [LESS]
        number += 1
    term.grade()
    assert term.uploaded("a", "b") == ["28", "28"] and number > 10
