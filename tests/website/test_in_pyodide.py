"""The whole site, with its real Python, in Chromium. Its first build downloads."""

import inspect
import re
import sys
from ast import literal_eval

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

import lmcourse as lm
from autograder.simulation.damage import code_cell
from autograder.website.chapters import our_chapters
from lmcourse.exercises.checking import visible_report
from tests.support.commands import run
from tests.support.notebooks import ALL_NAMES, EXERCISES, second_solution, solved, submit
from tests.support.site import (
    WRONG_TRUNCATE,
    box,
    check,
    downloaded,
    editor,
    faulty_links,
    hosting,
    model_answers,
    reader,
    write,
)
from tests.support.term import text_of
from tests.support.written_answers import as_in_a_cell, written
from tests.term.test_editing_a_course import (
    COUNTS,
    NAMED,
    plain_exercise,
    save_source,
    the_pages_cells,
)

pytestmark = pytest.mark.full

NAME = "03_markov_ngrams"
ANSWERABLE = [*ALL_NAMES[:9], "10_word_embeddings"]
FIGURES = """
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)
model = lm.NGramLM(corpus.train, 5, lm.KneserNey(), vocab)
smoothers = [lm.KneserNey(), lm.AddAlpha(0.1), lm.Backoff(), lm.AbsoluteDiscounting()]
figures = [f"{lm.perplexity(model.refit(smoothing=s), corpus.dev):.8f}" for s in smoothers]
figures += lm.tokenise("Größe 1,200.50 हिन्दी 語言 👩\u200d👧🇫🇷 don’t")
figures += model.sample(np.random.default_rng(1))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "a" / "course"
    run("lmcourse", "site", folder)
    return folder


@pytest.fixture
def opened(site):
    with hosting(site.parents[1]) as address, reader() as context:
        page = context.new_page()
        yield lambda name: page.goto(f"{address}/a/course/{name}.html") and page


def answered(page, name):
    for id, text in model_answers(name).items():
        write(page, id, text)
    return page


def with_features_sorted(report):
    """One wrong answer lists features from a set, which each process orders anew."""
    features = r"(?<=you returned )\['bias'.*?\]"
    return re.sub(features, lambda found: str(sorted(literal_eval(found[0]))), text_of(report))


def test_these_are_the_chapters_that_can_be_answered():
    assert [chapter.name for chapter in our_chapters() if chapter.is_answerable] == ANSWERABLE


@pytest.mark.parametrize("name", ANSWERABLE)
def test_model_answers_pass_and_every_other_gets_a_notebooks_report(name, opened, patient_search):
    page, model = answered(opened(name), name), model_answers(name)
    exercises = [id for id in model if id in EXERCISES]
    for id in exercises:
        assert re.fullmatch(rf"✓ {id}: all \d+ checks passed", check(page, id))
    second = inspect.getsource(sys.modules[second_solution(exercises[0]).__module__])
    for id in exercises:
        assert "checks passed" in check(page, id, second) and "✗" not in box(page, id).inner_text()
        for wrong in (each for each in written("wrong_second") if each.exercise == id):
            check(page, id, wrong.code)
            here = visible_report(id, as_in_a_cell(id, wrong.code))
            there = box(page, id).locator(".lm-report").inner_html()
            assert with_features_sorted(there) == with_features_sorted(here._repr_html_())
        write(page, id, model[id])


def test_the_download_earns_what_the_same_answers_earn_from_jupyterlab(opened, term, tmp_path):
    page = answered(opened(NAME), NAME)
    wrong = "def prune(counts, min_count):\n    return counts"
    write(page, "prune", wrong)
    page.reload()
    expect(editor(page, "prune")).to_contain_text("return counts")
    path = downloaded(page, tmp_path)
    nbformat.validate(nbformat.read(path, 4))
    submit(term.root, "lab", NAME, solved(NAME, prune=wrong))
    term.take_and_grade({f"web/{path.name}": path.read_bytes()})
    scores = {student: row["score"] for student, row in term.rows().items()}
    assert scores["web"] == scores["lab"] and 24 <= float(scores["web"]) < 28
    assert "failure of estimation" in term.markers_copy("web")


def test_an_instructors_own_notebook_is_checked_there_too(term, tmp_path):
    setup = code_cell("from collections import Counter\nfrom lmcourse.exercises import check")
    helper = code_cell("from helper import GREETING\nprint(GREETING)")
    cells = [setup | {"id": "a"}, helper | {"id": "b"}, *the_pages_cells(), *plain_exercise()]
    folder = save_source(term, "week 1", cells)
    files = {"stop.txt": "the", "key.txt": "the zebra", "helper.py": "GREETING = 'Hello'"}
    for name, text in files.items():
        (folder / name).write_text(text)
    run("lmcourse", "site", tmp_path / "site", "--only", "week", cwd=term.root)
    assert not list((tmp_path / "site").rglob("key.txt")) and not faulty_links(tmp_path / "site")
    with hosting(tmp_path / "site") as address, reader() as context:
        page = context.new_page()
        page.goto(f"{address}/week 1.html")
        assert NAMED in check(page, "sentence_lengths", COUNTS)
        assert "Leave the stop words out" in check(page, "content", "content = list")
        said = check(page, "content", "print(GREETING)\ncontent = lambda s: [*{*s} - {*STOP}]")
        assert said.split() == ["Hello", "✓", "content:", "its", "tests", "passed"]


def test_nothing_that_does_not_end_costs_the_page_its_python(opened):
    page, start = opened(NAME), "def truncate(history, order):\n"
    for body, said in [
        ("while True: pass", r"line 2.*time limit of 3 s.*It does not finish"),
        ("return truncate(history, order)", "RecursionError"),
        ("x = []\n    while True: x.append(np.empty(10**6))", "memory limit"),
        ("return sum(iter(int, 1))", "Your code was stopped"),
    ]:
        assert re.search(said, check(page, "truncate", f"{start}    {body}"), re.DOTALL)
    box(page, "truncate").get_by_role("button", name="Check").click()
    box(page, "truncate").get_by_role("button", name="Stop").click()
    expect(box(page, "truncate")).to_contain_text("You stopped the check")
    assert "Fill it with BOS" in check(page, "truncate", WRONG_TRUNCATE)


def test_the_references_give_the_same_figures_and_tokens_there(opened):
    exec(FIGURES, names := {"lm": lm, "np": np})
    shown = check(opened(NAME), "truncate", f"{FIGURES}\nprint(*figures)")
    assert shown.splitlines()[0] == " ".join(names["figures"])


def test_the_editor_indents_checks_and_lets_the_keyboard_out(opened):
    page = opened(NAME)
    expect(box(page, "truncate").locator(".cm-content")).to_be_visible()
    write(page, "truncate", "def truncate(history, order):")
    for key in ["Enter", *"if order:", "Enter", *"pass", "Enter", "Shift+Tab", *"return 1"]:
        page.keyboard.press(key)
    lines = editor(page, "truncate").inner_text().splitlines()
    assert lines[1:] == ["    if order:", "        pass", "    return 1"]
    for key in ("Shift+Enter", "Escape", "Tab"):
        page.keyboard.press(key)
    expect(box(page, "truncate").get_by_role("button", name="Check")).to_be_focused()
    expect(box(page, "truncate")).to_contain_text("0 of 9 checks passed")


@pytest.mark.parametrize("name", ALL_NAMES[:9])
def test_every_widget_runs_there_and_draws_what_it_draws_here(name, opened):
    page = answered(opened(name), name)
    expect(page.get_by_text("To use it, run the notebook")).to_have_count(0)
    for widget in page.locator(".lm-widget[data-live]").all():
        view = widget.locator(".lm-view")
        still = view.inner_text()
        widget.locator(".lm-start").dispatch_event("click")
        expect(widget).to_have_attribute("aria-busy", "false", timeout=900_000)
        assert "stands in" not in widget.inner_text() and not widget.locator(".lm-fault").count()
        # An answer may list its features in another order than ours does.
        assert sorted(view.inner_text().splitlines()) == sorted(still.splitlines())
        before = view.inner_html()
        if (typed := view.locator("input[type=text]")).count():
            typed.first.fill("we will <b>")
        elif (sliders := view.locator("input[type=range]")).count():
            sliders.first.press("ArrowRight")
        else:
            view.locator("button:not([aria-pressed=true])").first.click()
        expect(view).to_have_attribute("aria-busy", "false")
        assert view.get_attribute("data-fault") is None and view.inner_html() != before


def test_every_page_fits_a_phone_and_every_question_answers(site):
    assert faulty_links(site) == []
    with hosting(site) as address, reader(phone=True) as context:
        context.route("**/worker.js", lambda route: route.abort())
        page = context.new_page()
        for path in sorted(site.rglob("*.html")):
            page.goto(f"{address}/{path.relative_to(site).as_posix()}")
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path.name
            raw_formula = re.search(r"\$\S*\\[a-z]+", page.locator("article").inner_text())
            assert path.parent.name == "manual" or not raw_formula, path.name
            for question in page.locator(".lm-widget", has_text="Predict first").all():
                question.locator(".lm-listed button").first.tap()
                question.get_by_role("button", name="Show the answer").tap()
                expect(question.locator(".lm-right")).to_be_visible()


def test_search_leads_to_a_section(opened):
    page = opened("index")
    page.get_by_role("textbox", name="Search").press_sequentially("truncate and pad")
    page.locator(".md-search-result__link", has_text="Truncate and pad").click()
    assert re.search(rf"/a/course/{NAME}\.html.*#exercise-1", page.url)
