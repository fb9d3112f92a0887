"""Marks, rubrics, clashes and undo, through a marker's window."""

import time
from random import Random

import pytest
from nbgrader.api import MissingEntry

from autograder.books.rubrics import split_rubric
from autograder.marking import claims
from autograder.marking.likeness_order import likeness_order
from autograder.marking.questions import questions_of
from autograder.marking.views import Views
from autograder.simulation.damage import as_saved
from autograder.simulation.demo import hand_in
from tests.marking.conftest import ANSWERS
from tests.support.grading import NAME, WRITTEN, cell, editing_source, markdown_cell, solved
from tests.support.marking import Window, written_marks
from tests.support.notebooks import NAMES, cells
from tests.support.term import blackboard, work


def hands_in(term, student, text):
    hand_in(term.root, student, NAME, as_saved(solved(**{WRITTEN: text})))
    term.grade()


def test_identical_answers_are_marked_once_and_the_formgrader_agrees(term, desk):
    window, seen = Window(desk, "Ana").open(), []
    while window.place:
        seen.append(window.place.student)
        window.save(1, 3, comment="Well **put**.")
    assert len(seen) == 4 and abs(seen.index("ada") - seen.index("dee")) == 1
    assert written_marks(term) == dict.fromkeys(ANSWERS, "2")
    assert term.uploaded("ada", "cy") == ["30", "30"]
    with term.gradebook() as book:
        grade = book.find_grade(WRITTEN, NAME, NAME, "cy")
        assert (grade.manual_score, grade.needs_manual_grade) == (2, False)
        assert book.find_comment(WRITTEN, NAME, NAME, "cy").manual_comment == "Well **put**."


def test_the_same_words_with_other_notes_or_files_are_not_identical(term, desk):
    noted = solved(**{WRITTEN: ANSWERS["ben"]})
    noted["cells"].append(markdown_cell("My real answer is here."))
    hand_in(term.root, "noted", NAME, as_saved(noted))
    attached = as_saved(solved(**{WRITTEN: ANSWERS["ben"]})) | {"essay.pdf": b"%PDF"}
    hand_in(term.root, "attached", NAME, attached)
    term.grade()
    window = Window(desk, "Ana").open("ben").save(typed="0")
    assert written_marks(term) == {"ben": "0", "cy": "0"}
    assert window.open("noted").shown["work"].elsewhere[0].text == "My real answer is here."
    assert [path.name for path in window.open("attached").shown["documents"]] == ["essay.pdf"]


def test_files_that_arrive_while_people_mark_are_shown(term, desk):
    hand_in(term.root, "late", "02_chain_rule", {})
    window = Window(desk, "Ana").open("ada")
    hand_in(term.root, "late", NAME, as_saved(solved()) | {"essay.pdf": b"%PDF"})
    term.grade()
    assert [path.name for path in window.open("late").shown["documents"]] == ["essay.pdf"]


def test_a_late_twin_is_offered_the_same_mark(term, desk):
    window = Window(desk, "Ana").open("ada").save(1, 2, comment="Good.")
    hands_in(term, "late", ANSWERS["ada"])
    draft = window.open("late").shown["draft"]
    assert (draft.items, draft.comment) == ((1, 2), "Good.") and "late" not in written_marks(term)


def test_no_two_windows_get_one_answer_even_after_a_restart(open_desk, monkeypatch):
    desk = open_desk()
    windows = [Window(desk, "Ana", "first").open(), Window(desk, "Ana", "second").open()]
    desk = open_desk()
    windows += [Window(desk, name).open() for name in ("Bo", "Cleo")]
    assert len({window.shown["answer"].identity for window in windows}) == 4
    fifth = Window(desk, "Dan").open()
    assert fifth.place is None and set(fifth.shown["queues"][0].held.values()) == {
        "Ana",
        "Bo",
        "Cleo",
    }
    assert fifth.open(windows[2].place.student).shown["holder"] == "Bo"
    later = time.time() + claims.WINDOW_SECONDS + 1
    monkeypatch.setattr(claims.time, "time", lambda: later)
    assert fifth.open().place is not None


def test_a_marker_gets_back_the_answer_that_her_crashed_window_had(open_desk):
    left_open = Window(open_desk(), "Ana", "crashed").open().place.student
    other = Window(open_desk(), "Ben").open()
    while other.place:
        other.save(1)
    assert Window(open_desk(), "Ana", "new").open().place.student == left_open
    assert other.open().place is None


def test_a_killed_grading_or_a_lost_copy_holds_nobody_up(term, desk):
    window = Window(desk, "Ana").open("eve")
    (desk.work.folder("ada") / "result.json").unlink()
    (desk.work.folder("dee") / f"{NAME}.ipynb").write_text("{")
    while window.place:
        work = window.shown["work"]
        assert work.answer[0].text == ANSWERS[window.place.student]
        assert bool(work.problem) == (window.place.student == "dee")
        window.save(1)
    assert written_marks(term).keys() == ANSWERS.keys() - {"ada"}


def test_skipping_goes_round_all_that_wait(desk):
    window = Window(desk, "Ana").open()
    assert len({window.skip().shown["answer"].identity for _ in range(4)}) == 4


def test_a_clash_is_shown_and_nothing_is_overwritten(term, desk):
    ana, bo = Window(desk, "Ana").open("ada"), Window(desk, "Bo").open("ada")
    ana.save(1)
    bo.save(1, 2, comment="Mine.")
    assert bo.outcome.is_clash and "1 from Ana" in bo.outcome.said
    assert bo.shown["draft"].comment == "Mine." and written_marks(term) == {"ada": "1"}
    bo.save(1, 2)  # now that Bo has seen it
    assert written_marks(term) == {"ada": "2"}
    assert "changed again" in ana.undo().outcome.said and written_marks(term) == {"ada": "2"}


def test_the_page_and_the_formgrader_cannot_overwrite_each_other(term, desk):
    window = Window(desk, "Ana").open("ada")
    term.mark("ada", 2.5)
    assert "2.5 from the formgrader" in window.save(1).outcome.said
    with term.gradebook() as book:
        on_an_open_page = book.find_grade(WRITTEN, NAME, NAME, "ada").id
    window.save(1)
    with term.gradebook() as book, pytest.raises(MissingEntry):
        book.find_grade_by_id(on_an_open_page)
    term.mark("ada", 3)
    history = window.open("ada").shown["history"]
    assert [(event.marker, event.score, bool(event.time)) for event in history] == [
        ("the formgrader", 2.5, False),
        ("Ana", 1, True),
        ("the formgrader", 3, False),
    ]
    window.set_points(0.5, 1, 1)
    assert written_marks(term) == {"ada": "3"} and "What counted" not in term.pages()["ada"]


def test_a_mark_for_an_answer_that_was_replaced_meanwhile_is_refused(term, desk):
    window = Window(desk, "Ana").open("ada")
    hands_in(term, "ada", "No idea")
    assert "another answer" in window.save(1, 2, 3).outcome.said and written_marks(term) == {}
    assert window.shown["work"].answer[0].text == "No idea"


def test_new_points_mark_again_all_who_have_the_item_and_undo_takes_that_back(term, desk):
    window = Window(desk, "Ana").open("ada").save(1, 2).open("ben").save(1, typed="1,5")
    window.open("dee").save(3).open("eve").save(typed="1")
    before = {"ada": "2", "ben": "1.5", "cy": "1.5", "dee": "1", "eve": "1"}
    assert written_marks(term) == before
    assert "moved: 3" in window.open("ada").set_points(2.5, 1, 1).outcome.said
    assert written_marks(term) == before | {"ada": "3", "ben": "3", "cy": "3"}
    window.set_points(None, 1, -1)
    assert written_marks(term) == before | {"ada": "1", "ben": "0.5", "cy": "0.5", "dee": "0"}
    window.undo().undo()
    assert written_marks(term) == before
    for _ in range(4):
        window.undo()
    assert written_marks(term) == {} and window.shown["to_undo"] is None
    assert window.place.student == "ada" and term.rows()["ada"]["unmarked"] == "1"


def test_a_mark_is_not_saved_as_another_number_than_was_shown(term, desk):
    ana, bo = Window(desk, "Ana").open("ada"), Window(desk, "Bo").open("dee")
    stale = Window(desk, "Cleo").open("eve")
    bo.set_points(2, 0.5, 0.5)
    assert "rubric has just been changed" in ana.save(1, shown=1).outcome.said
    assert "Somebody changed" in stale.set_points(1, 1, 0).outcome.said
    assert written_marks(term) == {} and ana.save(1, shown=2).outcome.said == "Saved: 2 of 3."


def test_a_changed_answer_waits_and_the_old_one_returns_under_the_new_rubric(term, desk):
    window = Window(desk, "Ana").open("ada").save(1, 2)
    hands_in(term, "ada", ANSWERS["dee"])
    shown = window.open("ada").shown
    assert shown["answer"].is_waiting and shown["earlier"].given.score == 2
    assert ("del", "truncation ") in shown["differences"] and not shown["draft"].has_mark
    window.set_points(0.5, 1, 1)
    hands_in(term, "ada", ANSWERS["ada"])
    assert written_marks(term) == {"ada": "1.5"}
    assert window.open("ada").shown["draft"].items == (1, 2)


def test_a_mark_out_of_other_points_waits_until_it_is_confirmed(term, open_desk):
    Window(open_desk(), "Ana").open("ada").save(1, 2, 3)
    with editing_source(term.root) as source:
        cell(source, WRITTEN)["metadata"]["nbgrader"]["points"] = 2
    term.grade()
    window = Window(open_desk(), "Ana").open("ada")
    assert window.shown["answer"].is_waiting and window.shown["draft"].typed == "2"
    window.save(typed="2")
    assert term.uploaded("ada") == ["30"]


def test_a_test_is_overruled_and_given_back(term, desk):
    window = Window(desk, "Ana").open("eve", "prune", alone=True)
    assert window.shown["reports"][0].state == "failed" and not window.shown["draft"].has_mark
    window.save(typed="2,5", comment="Nearly.")
    term.run("regrade", NAME)
    assert term.rows("--by", "exercise")["eve"]["prune"] == "2.5"
    assert "The tests gave 0, and the marker changed that" in term.pages()["eve"]
    window.save()
    assert term.rows("--by", "exercise")["eve"]["prune"] == "0"


def test_a_regrade_request_moves_one_student_or_one_team(term, desk):
    roster = "username,group\nfay,T\ngus,T\n"
    term.take_and_grade(
        blackboard("fay", "01-10", work(**{WRITTEN: ANSWERS["ben"]})), roster=roster
    )
    window = Window(desk, "Ana").open("gus").save(1)
    window.open("ben", alone=True).save(1, 2).open("fay", alone=True).save(1, 2, 3)
    assert written_marks(term) == {"ben": "2", "cy": "1", "fay": "3", "gus": "3"}
    parts = {part["question"].id: part for part in Views(desk).whole_work("ben")["parts"]}
    assert len(parts) == 8 and [event.score for event in parts[WRITTEN]["history"]] == [1, 2]


def test_the_overview_has_each_markers_mean(desk):
    Window(desk, "Ana").open("ben").save(1).open("ada").save(typed="2.5")
    Window(desk, "Bo").open("dee").save(1, 2, 3).open("dee").set_points(1, 1, 0.5)
    row = next(row for row in Views(desk).overview()["rows"] if row["question"].id == WRITTEN)
    assert {name: each.mean for name, each in row["markers"].items()} == {"Ana": 1.5, "Bo": 2.5}
    assert (len(row["done"].scores), row["count"]) == (4, 5)


def test_a_bad_mark_is_refused(term, desk):
    window = Window(desk, "Ana").open("ada")
    causes = {"4": "between 0 and 3", "-1": "between 0 and 3", "": "no mark yet"}
    for typed in ("4", "-1", "", "nan", "1e0", "1,5,2", "two"):
        with pytest.raises(ValueError, match=causes.get(typed, "not a number")):
            window.save(typed=typed, comment="Hm.")
    assert written_marks(term) == {}


def test_feedback_shows_the_question_the_items_that_apply_and_formulas(term, desk):
    Window(desk, "Ana").open("ada").save(1, typed="1.5", comment="See $p^2$ and **this** <b>.")
    text = term.pages()["ada"]
    assert "Imagine a trigram model" in text and "comes from sparse data" in text
    assert "The marker's adjustment +0.5" in text and "Ana" not in text
    assert "comes from truncation" not in text and "failure of estimation" not in text
    page = (term.root / "feedback" / "ada" / NAME / f"{NAME}.html").read_text("utf-8")
    assert "<msup><mi>p</mi><mn>2</mn></msup>" in page
    assert "<strong>this</strong> &lt;b&gt;" in page


@pytest.mark.parametrize(
    ("text", "items", "prose"),
    [
        ("1 point: a. 2 points: b\nc.", [(1, "a."), (2, "b c.")], ""),
        (
            "Be kind.\n- 0,5 points: a\n* -1 point: b\n\nSecret.",
            [(0.5, "a"), (-1, "b")],
            "Be kind.\n\nSecret.",
        ),
        (
            "1 point for each of two. 1 point: a check.",
            [],
            "1 point for each of two. 1 point: a check.",
        ),
        ("1 point: a. " * 10, [], "1 point: a. " * 10),
    ],
)
def test_a_rubric_is_read_as_items_or_stays_prose(text, items, prose):
    rubric, rest = split_rubric(text)
    assert ([(item.points, item.text) for item in rubric.items], rest) == (items, prose)


def test_each_of_our_rubrics_has_items_that_reach_its_points():
    written = [c for name in NAMES for c in cells(name) if c.is_answer and c.kind == "markdown"]
    for each in written:
        text = each.source.partition("**Rubric.**")[2].partition("### END")[0]
        assert sum(item.points for item in split_rubric(text)[0].items) >= each.points, text


def test_a_question_has_its_wording_and_never_the_next_ones(desk):
    questions = questions_of(desk.course.assignment(NAME))
    assert questions[WRITTEN].wording.startswith("Imagine a trigram model")
    assert questions[WRITTEN].model_answer.endswith("common than before.")
    assert "`prune(" in questions["prune"].wording and "Exercise" not in questions["prune"].wording


def test_answers_that_are_alike_are_neighbours():
    rng, topics = Random(0), ["red green blue pink", "cat dog cow hen", "one two six ten"]
    texts = [" ".join(["the", *rng.sample(topics[n % 3].split(), 3)]) for n in range(30)] + [""]
    order = likeness_order(texts)
    kinds = [at % 3 for at in order if texts[at]]
    assert sorted(order) == list(range(31)) and sum(map(int.__ne__, kinds, kinds[1:])) == 2
