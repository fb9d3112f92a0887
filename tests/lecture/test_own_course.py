"""An instructor's edits reach the projector, and nothing of a lecture reaches a student."""

import os
import weakref
from base64 import b64encode
from contextlib import chdir

import nbformat
import pytest

from lmcourse.lecture import pages
from lmcourse.lecture.chapter import find_chapters
from lmcourse.lecture.demos import run_in_order
from lmcourse.lecture.lecture import Lecture
from tests.support.commands import lmgrade_in, run, without_torch
from tests.support.term import text_of

NAME = "04_smoothing"
SCRIPT = '---\n## Bets\n@opening "you bet"\n---\n## Zeros\n@two_zeros\nNotes: a secret aside\n'


def save(path, text):
    later = path.stat().st_mtime_ns + 10**9 if path.exists() else 0
    path.write_text(text, "utf-8")
    os.utime(path, ns=(later, later))


@pytest.fixture
def folder(course):
    save(course / "source" / NAME / "lecture.md", SCRIPT)
    return course / "source" / NAME


def lecture_in(folder):
    with chdir(folder):
        return Lecture(*find_chapters(None, [folder.name]))


def shown(lecture):
    lecture.refresh()
    return text_of(pages.lecture_page([lecture], lecture))


def edit(folder, old, new):
    path = folder / f"{NAME}.ipynb"
    assert old in path.read_text("utf-8")
    save(path, path.read_text("utf-8").replace(old, new))


def test_an_edit_of_the_notebook_or_the_script_shows_at_the_next_reload(folder):
    lecture = lecture_in(folder)
    assert "Would you bet your life" in shown(lecture)
    edit(folder, "bet your life", "bet your <b>bicycle</b>")
    assert "Would you bet your bicycle" in shown(lecture)
    save(folder / "lecture.md", SCRIPT + "---\n```python\nprint(6 * 7, '<b>')\n```")
    assert "42 <b>" in shown(lecture)


def test_a_passage_that_was_deleted_takes_its_screen_along_and_that_is_said(folder):
    edit(folder, "<!-- lecture: two_zeros -->", "")
    lecture = lecture_in(folder)
    assert [slide.heading for slide in lecture.slides] == ["", "Bets"]
    assert "two_zeros" in text_of(pages.index_page([lecture]))
    save(folder / "lecture.md", '---\n## Typo\nMy own words\n@opening "bat"\n@no_such_label')
    assert "Typo My own words" in shown(lecture) and len(lecture.remarks) == 2


def test_a_notebook_of_their_own_brings_its_pictures_but_not_its_answers(course):
    folder = course / "source" / "20_mine"
    folder.mkdir()
    pasted = nbformat.v4.new_markdown_cell("# Mine\n\n<!-- lecture: a -->\n![](attachment:a.png)")
    pasted.attachments = {"a.png": {"image/png": "AAAA"}}
    answer = nbformat.v4.new_markdown_cell("<!-- lecture: b -->\nThe model answer")
    answer.metadata.nbgrader = {"solution": True}
    nbformat.write(nbformat.v4.new_notebook(cells=[pasted, answer]), folder / "20_mine.ipynb")
    (folder / "my plot.png").write_bytes(b"plot")
    figure = "from matplotlib.figure import Figure\nfigure = Figure()\nfigure.subplots()\nfigure"
    save(folder / "lecture.md", f"---\n@a\n@b\n![](my%20plot.png)\n---\n```python\n{figure}\n```")
    lecture = lecture_in(folder)
    page = pages.lecture_page([lecture], lecture)
    assert lecture.title == "Mine" and "model answer" not in page and "<svg" in page
    assert "base64,AAAA" in page and f"base64,{b64encode(b'plot').decode()}" in page


def test_a_demo_that_fails_says_why_and_leaves_the_rest(folder):
    save(folder / "lecture.md", f"{SCRIPT}---\n```python\nx = 1 / 0\n```\n---\n```python\nx\n```")
    page = shown(lecture_in(folder))
    assert page.count("failed with ZeroDivisionError") == 2 and "Would you bet" in page


def test_a_demo_that_is_started_again_frees_its_model():
    code = "from lmcourse import widgets\nwidgets.next_word_bars([['a', 'b']])"
    (demo,) = run_in_order([code])
    first = weakref.ref(demo.value)
    demo.start_again()
    assert first() is None and "What comes next?" in demo.html()


def test_a_course_gets_the_scripts_and_an_update_keeps_an_edited_one(course, folder):
    other = course / "source" / "01_sample_spaces" / "lecture.md"
    assert "@" in other.read_text("utf-8")
    other.unlink()
    assert "init --update" in find_chapters(course, ["1"])[0].remark
    lmgrade_in(course, "init", "--update", ".")
    assert other.exists() and (folder / "lecture.md").read_text("utf-8") == SCRIPT


def test_students_get_neither_the_script_nor_the_labels(stock_course, folder):
    edit(folder, "bet your life", "bet your lecture.md")
    run("nbgrader", "generate_assignment", NAME, "--force", cwd=stock_course)
    released = stock_course / "release" / NAME
    assert [path.name for path in released.iterdir()] == [f"{NAME}.ipynb"]
    assert "<!-- lecture" not in (released / f"{NAME}.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    "options, message",
    [
        (["77"], "Choose from: 00_start_here"),
        (["--course", "source"], "not a course folder"),
        (["--print", "slides.pptx"], "ends in .pdf or .html"),
        (["04"], "In the lecture 04_smoothing: `@opening two`"),
    ],
)
def test_bad_input_is_refused_with_its_cause(course, folder, options, message):
    save(folder / "lecture.md", "@opening two")
    assert message in run("lmcourse", "lecture", *options, cwd=course, code=2).stderr


def test_without_torch_only_the_demos_that_need_it_are_missing(tmp_path):
    copy = tmp_path / "copy.html"
    run("lmcourse", "lecture", "10", "15", "--print", copy, PYTHONPATH=without_torch(tmp_path))
    page = copy.read_text("utf-8")
    assert page.count("needs torch") == 1 and "Negative sampling" in page
    assert "failed with" not in page and "How thin is an adapter?" in page
