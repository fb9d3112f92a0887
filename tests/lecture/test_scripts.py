"""Our lectures take their substance from the notebooks, so the two cannot drift apart."""

import re

import pytest

from lmcourse.lecture.chapter import find_chapters
from lmcourse.lecture.quotes import Quote
from lmcourse.lecture.script import read_script
from lmcourse.support.lecture_labels import labelled_blocks
from lmcourse.support.locations import CHAPTERS, NOTEBOOKS
from lmcourse.widgets.question import all_questions
from tests.support.notebooks import NAMES, cells


def screens_of(name):
    return read_script((CHAPTERS / name / "lecture.md").read_text("utf-8"))


def parts_of(name, kind):
    return [part for screen in screens_of(name) for part in screen.parts if isinstance(part, kind)]


def numbers_in(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


def test_every_chapter_has_a_lecture():
    assert [chapter.name for chapter in find_chapters(None)] == [*NAMES, "99_side_by_side"]


@pytest.mark.parametrize("name", NAMES)
def test_each_label_is_quoted_and_stays_out_of_the_students_notebook(name):
    labels = [label for cell in cells(name) for label, _ in labelled_blocks(cell.source)]
    assert sorted(labels) == sorted({quote.label for quote in parts_of(name, Quote)})
    assert "<!-- lecture" not in (NOTEBOOKS / f"{name}.ipynb").read_text("utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_a_lecture_has_no_formula_table_picture_or_number_of_its_own(name):
    titles = [screen.title for screen in screens_of(name)]
    own = "\n".join([*titles, *parts_of(name, str)])
    assert not re.search(r"(?m)\$\$|^\||!\[", own)
    prose = "\n".join(cell.source for cell in cells(name) if cell.kind == "markdown")
    assert numbers_in(own) <= numbers_in(re.sub(r"base64,[^\"]+", "", prose))


@pytest.mark.parametrize("name", NAMES)
def test_a_lecture_has_the_notebooks_votes_and_notes_for_every_screen(name):
    asked = re.findall(r'ask\("(\w+)', "\n".join(cell.source for cell in cells(name)))
    code = "".join(screen.code for screen in screens_of(name))
    assert {question for question in all_questions() if f'"{question}"' in code} == set(asked)
    assert [screen.title or screen.code for screen in screens_of(name) if not screen.notes] == []


def test_the_format():
    text = "Notes: hello\r\n---\r\n## A\r\none\r\n\r\ntwo\r\n. . .\r\n"
    text += '@x "a b" to “c”\r\n@y by rows\r\n'
    title, screen = read_script(text + "```python\n# one\n---\n```\nnotes: say\n. . .\nmore")
    assert (title.notes, screen.title, screen.code) == ("hello", "A", "# one\n---\n")
    assert screen.steps == [
        ["one\n\ntwo"],
        [Quote("x", "a b", "c"), Quote("y", by_rows=True)],
    ]
    assert screen.notes == "say\n. . .\nmore"


def test_a_quotation_keeps_to_its_sentences_when_others_are_added():
    quote = Quote("x", "the cat sat", "it PURRED")
    block = "A dog came. The *cat*\nsat down. It purred. The cats sat."
    assert quote.text_in({"x": block}) == "The *cat*\nsat down. It purred."
    longer = f"Rain fell. {block}".replace("It purred", "It ate. Then it purred")
    assert quote.text_in({"x": longer}) == "The *cat*\nsat down. It ate. Then it purred."


@pytest.mark.parametrize(
    ("quote", "cause"),
    [
        (Quote("y"), "No block"),
        (Quote("x", "bird"), "None of its sentences has “bird”"),
        (Quote("x", "came"), "2 of its sentences have “came”"),
        (Quote("x", "cat", "dog"), "Swap them"),
    ],
)
def test_a_quotation_is_never_guessed(quote, cause):
    with pytest.raises(LookupError, match=cause):
        quote.text_in({"x": "A dog came. A cat came."})


@pytest.mark.parametrize("name", NAMES)
def test_the_notebook_has_all_that_its_lecture_quotes(name):
    _, blocks = find_chapters(None, [name])[0].read()
    assert all(quote.text_in(blocks) for quote in parts_of(name, Quote))


def test_stray_spaces_change_nothing_and_an_open_block_is_refused():
    (screen,) = read_script("##\xa0A  \n``` Python  \nx\n```  \n")
    assert (screen.title, screen.code, screen.parts) == ("A", "x\n", [])
    with pytest.raises(ValueError, match="has no end"):
        read_script("```python\nx\n")


@pytest.mark.parametrize(
    "block", ["one\ntwo", "| a |\n|---|\n| 1 |", "$$\na\n$$", "```text\na\n\nb\n```"]
)
def test_a_label_names_the_block_below_it(block):
    assert labelled_blocks(f"before\n\n<!-- lecture: x -->\n{block}\n\nafter") == [("x", block)]
