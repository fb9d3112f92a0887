"""A mark belongs to the answer that it was given for."""

import pytest
from nbgrader.api import MissingEntry

from autograder.simulation.damage import FILE, as_saved
from autograder.simulation.demo import hand_in
from tests.support.grading import (
    NAME,
    WRITTEN,
    cell,
    doing,
    editing_source,
    inserted,
    markdown_cell,
    solved,
)
from tests.support.term import blackboard, work

GOOD, NO_IDEA = work(**{WRITTEN: "Sparse data,\nand truncation."}), work(**{WRITTEN: "No idea"})


@pytest.fixture
def marked(term):
    term.take_and_grade(blackboard("a", "01-10", GOOD))
    term.mark("a", 3, "Excellent.")
    assert term.uploaded("a") == ["31"]
    return term


def by_import(term, content, hour):
    term.take_and_grade(blackboard("a", f"01-{hour}", content))


def by_hand(term, content, hour):
    hand_in(term.root, "a", NAME, {FILE: content})
    term.grade()


def after_losing_the_result(term, content, hour):
    (term.root / "autograded" / "a" / NAME / "result.json").unlink()
    by_hand(term, content, hour)


def set_points(term, points):
    with editing_source(term.root) as source:
        cell(source, WRITTEN)["metadata"]["nbgrader"]["points"] = points


@pytest.mark.parametrize("arrive", [by_import, by_hand, after_losing_the_result])
def test_a_new_answer_waits_for_a_mark_even_after_a_cut_off_file(marked, arrive):
    arrive(marked, GOOD[:9000], 11)
    arrive(marked, NO_IDEA, 12)
    row = marked.rows()["a"]
    assert (row["score"], row["unmarked"]) == ("28", "1") and marked.uploaded("a") == ["old"]
    assert "Excellent" not in marked.pages()["a"]
    assert "An earlier answer had 3 of 3" in marked.markers_copy("a")
    marked.mark("a", 0)
    assert marked.uploaded("a") == ["28"] and "Excellent" not in marked.pages()["a"]


def test_the_mark_of_an_answer_that_is_now_blank_is_shown_and_does_not_count(marked):
    by_import(marked, work(**{WRITTEN: "YOUR ANSWER HERE"}), 11)
    assert marked.uploaded("a") == ["28"] and marked.rows()["a"]["unmarked"] == "0"
    shown = marked.markers_copy("a")
    assert all(text in shown for text in ("had 3 of 3", "Excellent.", "Sparse data, and trunc"))
    with marked.gradebook() as book:
        assert book.find_submission(NAME, "a").score == 28


def test_a_mark_comes_back_with_its_answer(marked):
    by_import(marked, NO_IDEA, 11)
    marked.mark("a", 0.5, "Try.")
    by_import(marked, work(**{WRITTEN: "Sparse data, and  truncation.\n"}, prune="pass"), 12)
    page = marked.pages()["a"]
    assert marked.uploaded("a") == ["27"] and "Excellent." in page and "Try." not in page


def test_a_score_is_never_above_the_maximum(marked):
    set_points(marked, 2)
    assert f"The points of {WRITTEN} changed" in marked.run("regrade").output
    row = marked.rows()["a"]
    assert (row["score"], row["max_score"], row["unmarked"]) == ("30", "30", "1")
    assert marked.uploaded("a") == ["old"] and "had 3 of 3" in marked.markers_copy("a")
    marked.mark("a", 2)
    marked.run("regrade")
    assert marked.uploaded("a") == ["30"]


def test_a_mark_out_of_fewer_points_is_not_sent_as_one_out_of_more(marked):
    set_points(marked, 6)
    marked.grade()
    assert marked.uploaded("a") == ["old"]


def with_picture(data):
    notebook = solved(**{WRITTEN: "![](attachment:a.png)"})
    cell(notebook, WRITTEN)["attachments"] = {"a.png": {"image/png": data}}
    return as_saved(notebook)


def with_note(text):
    return as_saved(inserted(solved(**{WRITTEN: "See below."}), WRITTEN, markdown_cell(text)))


def far_away(text):
    return as_saved(inserted(solved(**{WRITTEN: ""}), "setup", markdown_cell(text)))


def in_a_document(text):
    return {FILE: work(**{WRITTEN: ""}), "answers.pdf": text.encode()}


@pytest.mark.parametrize("answer", [with_picture, with_note, far_away, in_a_document])
def test_whatever_the_marker_read_is_part_of_the_answer(term, answer):
    hand_in(term.root, "a", NAME, answer("AAAA"))
    term.grade()
    term.mark("a", 3)
    assert term.uploaded("a") == ["31"]
    hand_in(term.root, "a", NAME, answer("BBBB"))
    term.grade()
    assert term.uploaded("a") == ["old"]


def test_an_overruled_test_goes_with_the_answer_and_its_helpers(term):
    def wrong(helper):
        answer = solved(prune=doing("prune", "return helper()"), **{WRITTEN: ""})
        return as_saved(inserted(answer, "setup", f"def helper():\n    return {helper}"))

    hand_in(term.root, "a", NAME, wrong("1"))
    term.grade()
    term.mark("a", 3, cell="prune-hidden")
    assert term.uploaded("a") == ["27"]
    hand_in(term.root, "a", NAME, wrong("2"))
    assert "27 -> 24  (prune-hidden -3)" in term.grade() and term.uploaded("a") == ["24"]


def test_a_page_that_still_shows_the_old_answer_cannot_mark_the_new_one(marked):
    with marked.gradebook() as book:
        old, same = (book.find_grade(c, NAME, NAME, "a").id for c in (WRITTEN, "prune-hidden"))
    by_import(marked, NO_IDEA, 11)
    with marked.gradebook() as book:
        assert book.find_grade_by_id(same).auto_score == 3
        with pytest.raises(MissingEntry):
            book.find_grade_by_id(old)


def test_work_that_was_taken_away_has_no_grade(marked):
    (marked.root / "submitted" / "a" / NAME).rename(marked.root / "not theirs")
    assert marked.uploaded("a", options=["--missing-as-zero"]) == ["old"]
    assert "has gone from submitted" in marked.rows()["a"]["detail"]
