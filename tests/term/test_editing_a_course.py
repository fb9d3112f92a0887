"""An instructor changes the course, as docs/writing-an-exercise.md says, and all follows."""

import json
import re
import shutil
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest

from autograder.authoring import creation
from autograder.authoring.release_folder import write_release
from autograder.course.folders import Course
from autograder.course.releasing import released_version
from autograder.course.settings import load_config
from autograder.shipping.package import needs_weights
from autograder.simulation.answers import filled_in, model_answers, read_notebook
from autograder.simulation.damage import FILE, as_saved, code_cell, position
from autograder.simulation.demo import hand_in
from lmcourse.support.notebook_file import cells_of, id_from_text
from tests.support.commands import ROOT, run
from tests.support.grading import (
    NAME,
    WRITTEN,
    cell,
    editing_source,
    markdown_cell,
    model,
    own_cell,
    set_hidden_test,
)
from tests.support.handouts import as_student, unpack
from tests.support.term import Term, text_of, work

PAGE = (ROOT / "docs" / "writing-an-exercise.md").read_text("utf-8")
TASK, SOLUTION, CONTRACT, VISIBLE, HIDDEN, _ = re.findall(r"(?s)```\w+\n(.*?)\n```", PAGE)
COUNTS = "def sentence_lengths(text):\n    return Counter(map(len, text))"
NAMED = "These are counts. Divide each by the number of sentences."
START_WORK = "import pathlib, lmcourse.student.work_folder as w; w.refresh(pathlib.Path())"
CONTENT = """\
def content(words):
    ### BEGIN SOLUTION
    return [word for word in words if word not in STOP]
    ### END SOLUTION"""
SHOWN_ASSERT = 'assert content(["the", "cat"]) == ["cat"], "Leave the stop words out."'
HIDDEN_ASSERT = """\
### BEGIN HIDDEN TESTS
assert content(open("key.txt").read().split()) == ["zebra"]
### END HIDDEN TESTS"""


def the_pages_cells(contract=CONTRACT):
    return [
        markdown_cell(TASK) | {"id": "task"},
        own_cell("sentence_lengths", SOLUTION, solution=True),
        code_cell(contract) | {"id": "contract"},
        own_cell("sentence_lengths-visible", VISIBLE, grade=True, points=0.5),
        own_cell("sentence_lengths-hidden", HIDDEN, grade=True, points=1.5),
    ]


def plain_exercise():
    return [
        code_cell('STOP = open("stop.txt").read().split()') | {"id": "stop"},
        own_cell("content", CONTENT, solution=True),
        own_cell("content-a", SHOWN_ASSERT, grade=True, points=1),
        own_cell("content-b", HIDDEN_ASSERT, grade=True, points=2),
    ]


def save_source(term, name, cells, metadata=None):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": metadata or {"kernelspec": kernel}}
    (folder := term.root / "source" / name).mkdir(exist_ok=True)
    saved = json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5})
    (folder / f"{name}.ipynb").write_text(saved)
    return folder


class Student:
    def __init__(self, term, tmp_path, *names):
        self.term, self.folder = term, tmp_path / "work"
        self.folder.mkdir()
        self.take_handout(*names)

    def take_handout(self, *names):
        self.term.run("handout", *names, "-o", zipped := self.folder.with_name("h.zip"))
        [self.handout] = unpack(zipped, self.folder.with_name("downloads")).iterdir()
        as_student(self.handout, "-c", START_WORK, program="python", cwd=self.folder)

    def answer(self, name, **answers):
        """With the model answers but for these. Hand it in, and give what `check` says."""
        path = self.folder / f"{name}.ipynb"
        model = model_answers(read_notebook(self.term.root / "source" / name / path.name))
        files = as_saved(filled_in(read_notebook(path), model | answers), path.name)
        path.write_bytes(files[path.name])
        hand_in(self.term.root, "a", name, files)
        return as_student(self.handout, "check", path, code=1 if answers else 0).stdout


def test_an_exercise_that_is_added_in_one_file_names_its_mistakes_everywhere(term, tmp_path):
    with editing_source(term.root) as source:
        source["cells"] += the_pages_cells()
    student = Student(term, tmp_path, "03")
    handed_out = (student.folder / FILE).read_text("utf-8")
    assert "How long is a sentence? (2 points)" in handed_out
    for path in filter(Path.is_file, student.handout.rglob("*")):
        assert not re.search(rb"lengths\.count\(length|counted only once", path.read_bytes())
    said = student.answer(NAME, sentence_lengths=COUNTS)
    assert NAMED in said and "7 of 8 exercises pass" in said
    term.grade()
    assert NAMED in term.pages()["a"] and NAMED in text_of(term.report())
    assert term.rows()["a"]["max_score"] == "33"

    term.run("gradescope", "03", "-o", tmp_path / "g.zip")
    zipped = unpack(tmp_path / "g.zip", tmp_path / "autograder" / "source")
    shutil.copytree(term.root / "submitted" / "a" / NAME, zipped.parent / "submission")
    running = "-m", "autograder.shipping.gradescope_run", zipped / "course", zipped.parent
    run("python", *running, cwd=zipped)
    assert NAMED in (zipped.parent / "results" / "results.json").read_text("utf-8")

    run("nbgrader", "generate_assignment", NAME, cwd=term.root)  # for the exchange
    imports = "from collections import Counter; from lmcourse.exercises import check"
    check = "\n".join([imports, COUNTS, VISIBLE])
    assert NAMED in run("python", "-c", check, cwd=term.root / "release" / NAME).stdout


def test_stock_nbgrader_gives_an_added_exercise_its_points(stock_course):
    term = Term(stock_course)
    with editing_source(term.root) as source:
        source["cells"] += the_pages_cells()
        cell(source, "prune-hidden")["metadata"]["nbgrader"]["points"] = 9
    run("nbgrader", "generate_assignment", NAME, cwd=term.root)
    released = read_notebook(term.root / "release" / NAME / FILE)
    hand_in(term.root, "a", NAME, as_saved(filled_in(released, model_answers(source))))
    run("nbgrader", "autograde", NAME, cwd=term.root)
    assert term.rows()["a"]["auto_score"] == "36"


def test_dropping_reweighing_and_splitting(term, tmp_path):
    with editing_source(term.root) as source:
        cells, at = source["cells"], position(source, "prune")
        del cells[at - 1 : at + 3]
        cell(source, "truncate-hidden")["metadata"]["nbgrader"]["points"] = 9
        at = position(source, "ngram_generate") - 1
        more = [each for each in cells[at:] if "demo" not in each["metadata"].get("tags", [])]
        save_source(term, "03b_more", [deepcopy(cell(source, "setup")), *more])
        del cells[at:]
    path = term.root / "source" / "03b_more" / "03b_more.ipynb"
    second = read_notebook(path)
    second["cells"][0]["source"] += "\nfrom lmcourse.markov import truncate"
    path.write_text(json.dumps(second))
    student = Student(term, tmp_path, NAME, "03b")
    assert "Truncate and pad (10 points)" in (student.folder / FILE).read_text("utf-8")
    assert "4 of 4 exercises pass" in student.answer(NAME)
    assert "2 of 2 exercises pass" in student.answer("03b_more")
    term.run("grade")
    assert term.uploaded("a") == ["22"] and Term(term.root, "03b").rows()["a"]["score"] == "8"


@pytest.mark.filterwarnings("error::nbformat.warnings.DuplicateCellId")
def test_merging_two_chapters(term, tmp_path):
    first, second = "01_sample_spaces", "02_chain_rule"
    one, two = (read_notebook(term.root / "source" / n / f"{n}.ipynb") for n in (first, second))
    cell(two, "setup").update(own_cell("setup-2", cell(two, "setup")["source"], locked=True))
    save_source(term, first, one["cells"] + two["cells"], one["metadata"])
    shutil.rmtree(term.root / "source" / second)
    assert "15 of 15 exercises pass" in Student(term, tmp_path, "01").answer(first)
    merged = Term(term.root, first)
    merged.grade()
    assert merged.rows()["a"]["auto_score"] == "54"
    assert second not in term.run("init", ".").stdout


def test_the_weights_follow_a_demo_that_moves_to_an_early_chapter(term):
    assert not needs_weights(Course(load_config(term.root)).assignment(NAME))
    with editing_source(term.root) as source:
        source["cells"].append(code_cell('lm.load_model("feed_forward")') | {"id": "moved"})
    assert needs_weights(Course(load_config(term.root)).assignment(NAME))


def test_a_file_that_has_left_the_source_leaves_the_release(term):
    folder = save_source(term, "stop_words", plain_exercise())
    (folder / "stop.txt").write_text("the of")
    release = term.root / "release" / "stop_words"
    write_release(Course(load_config(term.root)), "stop_words")
    assert (release / "stop.txt").exists()
    (folder / "stop.txt").unlink()
    write_release(Course(load_config(term.root)), "stop_words")
    assert [path.name for path in release.iterdir()] == ["stop_words.ipynb"]
    assert (term.root / "superseded/source/stop_words/1/stop.txt").read_text() == "the of"


def test_the_cells_of_an_older_notebook_get_ids():
    cells = [markdown_cell("Twice"), markdown_cell("Twice"), own_cell("f", CONTENT, solution=True)]
    without_ids = [{key: raw[key] for key in raw.keys() - {"id"}} for raw in cells]
    old = {"cells": without_ids, "metadata": {}, "nbformat": 4, "nbformat_minor": 0}
    released = released_version(old)
    nbformat.validate(released)
    twice = id_from_text("Twice")
    assert [raw.id for raw in released.cells] == [twice, f"{twice}-2", "f"]


def test_a_notebook_of_ones_own_with_plain_asserts_and_data(term, tmp_path):
    folder = save_source(term, "stop_words", plain_exercise())
    (folder / "stop.txt").write_text("the of")
    (folder / "key.txt").write_text("the zebra")
    student = Student(term, tmp_path, "stop_words")
    assert [path.name for path in student.folder.glob("*.txt")] == ["stop.txt"]
    assert not list(student.handout.rglob("key.txt"))
    said = student.answer("stop_words", content="def content(words):\n    return words")
    own = Term(term.root, "stop_words")
    own.grade()
    assert "Leave the stop words out." in said and "Leave the stop words out." in own.pages()["a"]
    assert "1 of 1 exercises pass" in student.answer("stop_words")
    own.grade()
    assert own.rows()["a"]["final"] == "3" and "content" in own.report()

    save_source(
        term, "stop_words", [markdown_cell("# Now with a title") | {"id": "t"}, *plain_exercise()]
    )
    (folder / "stop.txt").write_text("the of a")
    student.take_handout("stop_words")
    assert (student.folder / "stop.txt").read_text() == "the of a"
    assert "with a title" in (student.folder / "stop_words (edition 2).ipynb").read_text()


@pytest.mark.parametrize(
    ("right", "wrong", "cure"),
    [
        ('"sentence_lengths"', '"lengths"', "`sentence_lengths-visible` checks"),
        ("gives={0: 0.5, 1: 0.5}", "gives={1: 0.5}", "an example says {1: 0.5}"),
        ("set(map(tuple, text))", "text", 'no visible case shows "A repeated sentence'),
        ("    examples=", "    points=2,\n    examples=", "unexpected keyword argument 'points'"),
        ("    examples=", "    show=sentence_lengths,\n    examples=", "uses its solution"),
        ("some_corpus(rng, size)", "rng.choice([], size)", "`rng` is a `random.Random`"),
        ("(some_corpus(rng, size),)", "some_corpus(rng, size)", "must return a tuple"),
        ("set(map(tuple, text))", "dict.from_keys(text)", "cannot run"),
        ("    examples=[", "    examples=[[", "is not valid Python"),
    ],
)
def test_the_handout_names_a_slip_in_a_contract(term, right, wrong, cure):
    with editing_source(term.root) as source:
        source["cells"] += the_pages_cells(CONTRACT.replace(right, wrong))
    assert cure in term.run("handout", "03", code=2).stderr
    assert not (term.root / "handouts").exists()


@pytest.mark.parametrize(
    ("added", "cure"),
    [
        (own_cell("setup", "x = 1", locked=True), "two cells with the ID `setup`"),
        (own_cell("t", "hidden.compare('prune')", grade=True, points=1), "would see the tests"),
        (own_cell("t-hidden", "assert prune", grade=True, points=1), "would see the tests"),
        (own_cell("t", "check('draw', draw)", grade=True, points=1), "no answer cell above"),
        (code_cell(SOLUTION) | {"id": "x"}, 'the cell that starts "def sentence_lengths'),
        (code_cell("open('gone.txt')") | {"id": "x"}, "fails at `open('gone.txt')`"),
        (own_cell("t", "assert prune({}, 1)", grade=True, points=1), "Mend the cell `t`"),
    ],
)
def test_the_handout_names_a_cell_that_would_fail_later(term, added, cure):
    with editing_source(term.root) as source:
        source["cells"].append(added)
    assert cure in term.run("handout", "03", code=2).stderr


def test_an_answer_cell_without_its_markers_is_named(term):
    with editing_source(term.root) as source:
        cell(source, "prune")["source"] = model("prune")
    assert "`def` line in the cell `prune`" in term.run("handout", "03", code=2).stderr


def test_an_edited_contract_makes_grades_wait_and_a_comment_in_it_does_not(term):
    hand_in(term.root, "a", NAME, {FILE: work(**{WRITTEN: ""})})
    term.grade()
    path = term.root / "source" / NAME / "contracts.py"
    path.write_text("# Mine.\n" + path.read_text("utf-8"), "utf-8")
    assert term.uploaded("a") == ["28"]
    path.write_text(path.read_text("utf-8").replace("gives=UNIGRAMS", "gives={}"), "utf-8")
    assert term.uploaded("a") == ["old"] and "prune-visible" in term.run("grade", code=1).output


def test_an_update_keeps_edits_and_names_those_that_it_cannot(term, monkeypatch):
    hand_in(term.root, "a", NAME, {FILE: work()})
    term.grade()
    with editing_source(term.root) as source:
        source["cells"][0]["source"] += "\nHand in by Friday."
        cell(source, "truncate-hidden")["metadata"]["nbgrader"]["points"] = 9
        set_hidden_test(source, "ngram_prob", "assert ngram_prob")
        at = position(source, "prune")
        source["cells"][at - 1 : at + 3] = the_pages_cells()
    as_it_is = creation.source_version

    def newer(master):
        notebook = as_it_is(master)
        if notebook.metadata.lmcourse.notebook == NAME:
            for name in ("ngram_prob-hidden", "count_ngrams-hidden"):
                cell(notebook, name)["source"] += "\n# A better case."
            notebook.cells[-1].update(source="A new ending.", id=id_from_text("A new ending."))
        return notebook

    monkeypatch.setattr(creation, "source_version", newer)
    said = term.run("init", ".", "--update").stdout
    [lost] = re.findall("Could not keep your edit of (.*)", said)
    assert lost.startswith("the cell `ngram_prob-hidden`, as") and '"assert ngram_prob"' in lost
    assert str(term.root / "superseded" / "source" / NAME / "1" / FILE) in said
    assert "`lmgrade regrade`" in said and "handout 00-03" not in said
    wanted = deepcopy(source)
    for name in ("ngram_prob-hidden", "count_ngrams-hidden"):
        cell(wanted, name)["source"] = cell(newer_source(term), name)["source"]
        assert "A better case" in cell(wanted, name)["source"]
    wanted["cells"][-1].update(source="A new ending.", id=id_from_text("A new ending."))
    assert cells_of(newer_source(term)) == cells_of(wanted)
    assert "Updated" not in term.run("init", ".", "--update").stdout


def test_text_that_was_handed_out_is_never_the_students(term, tmp_path):
    def reword(words):
        with editing_source(term.root) as source:
            opening = source["cells"][0]["source"].replace("Monday", "Friday")
            source["cells"][0]["source"] = f"{opening}\n\n{words}"
            cell(source, "setup")["source"] += f"\n# {words}"

    reword("Hand this in by Monday, at noon.")
    student = Student(term, tmp_path, "03")
    untouched = read_notebook(student.folder / FILE)
    hand_in(term.root, "a", NAME, as_saved(untouched))
    untouched["cells"][0]["source"] += "\n\nMy answer is that the data are sparse."
    hand_in(term.root, "b", NAME, as_saved(untouched))
    term.grade()
    reword("Good luck.")
    assert "No longer final" not in term.run("regrade", "03").stdout
    assert term.uploaded("a", "b") == ["0", "old"]
    assert "tudent's" not in term.markers_copy("a")
    assert "note:** My answer is that the data are sparse.\n" in term.markers_copy("b")
    assert "The grader had to do" not in term.pages()["a"]

    shutil.rmtree(term.root / "handed_out")
    reword("Enjoy.")
    said = term.run("regrade", "03").stdout
    assert f"No longer final, as {WRITTEN} now waits for a mark. (1: a)" in said


def newer_source(term):
    return read_notebook(term.root / "source" / NAME / FILE)


def test_the_solutions_pass_and_hold_the_rubric_but_no_hidden_test(term):
    with editing_source(term.root) as source:
        source["cells"][-1]["source"] += "\nThe end."
    term.run("solutions", "03")
    path = term.root / "solutions" / f"{NAME}_solutions.ipynb"
    text = path.read_text("utf-8")
    assert "**Rubric.**" in text and not re.search(r"hidden\.|BEGIN |YOUR (CODE|ANSWER)", text)
    assert "7 of 7 exercises pass" in run("lmcourse", "check", path).stdout
