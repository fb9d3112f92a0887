"""`lmgrade quiz`, as an instructor uses it."""

import math
import re
import zipfile
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from autograder import hidden
from autograder.course.folders import Course
from autograder.course.instructions import instructions_for
from autograder.course.settings import load_config
from autograder.quizzes.tested_cases import atoms_of
from autograder.quizzes.tested_cases import tested_cases as cases_in_tests
from tests.support.browser import chromium_page
from tests.support.commands import ROOT, run, without_torch
from tests.support.grading import NAME, cell, editing_source, set_hidden_test
from tests.support.term import blackboard, text_of, work
from tests.term.test_editing_a_course import CONTRACT, plain_exercise, the_pages_cells

RECIPE = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/quizzes.md").read_text("utf-8"))[1]
QTI = {"": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}


def quiz(term, *arguments):
    """What the command says, and the files at the top of its folder."""
    folder = term.root.parent / "quiz"
    said = term.run("quiz", *arguments, "--output", folder).output
    return said, {path.name: path.read_bytes() for path in folder.glob("*.*")}


def sections(page):
    return re.findall(r"(?s)<section>.*?</section>", page.decode())


def options(section):
    return {a: text_of(b) for a, b in re.findall(r"(?s)<li><b>(\w)</b>(.*?)</li>", section)}


def answers(files, version):
    """The right options' text, found as a marker would find it."""
    letters = re.findall(r"<span>\d+ <b>(.)</b>", files[f"key-{version}.html"].decode())
    questions = sections(files[f"paper-{version}.html"])
    return [options(each).get(letter) for each, letter in zip(questions, letters, strict=True)]


def moodle_answers(files):
    questions = ElementTree.fromstring(files["moodle.xml"]).findall("*[@type='multichoice']")
    return [text_of(each.findtext("answer[@fraction='100']/text")) for each in questions]


def qti_assessment(term):
    with zipfile.ZipFile(term.root.parent / "quiz" / "qti.zip") as package:
        manifest = ElementTree.fromstring(package.read("imsmanifest.xml"))
        return ElementTree.fromstring(package.read(manifest.find(".//{*}file").get("href")))[0]


def qti_answer(item):
    right = item.findtext(".//setvar/../conditionvar/varequal", namespaces=QTI)
    return text_of(item.findtext(f".//response_label[@ident='{right}']//mattext", namespaces=QTI))


def test_papers_keys_and_both_exports_agree(term):
    title = 'Q&A <b>"1/2"</b> ]]>'
    _, files = quiz(term, "03-05", "--versions", 3, "--title", title)
    assert len(files) == 8
    by_question = [text for row in zip(*(answers(files, n) for n in (1, 2, 3))) for text in row]
    assert len(by_question) == 45 and moodle_answers(files) == by_question
    assessment = qti_assessment(term)
    assert list(map(qti_answer, assessment.iterfind(".//item", QTI))) == by_question
    assert assessment.get("title") == title and title in text_of(files["paper-1.html"].decode())
    for first, second in zip(sections(files["paper-1.html"]), sections(files["paper-2.html"])):
        assert first.partition("<ul")[0] != second.partition("<ul")[0]
    assert not re.search('✓|Right\\.|class="right', files["paper-1.html"].decode())

    # One key, worked from the page alone.
    [(page, given)] = [
        (text_of(section), answer)
        for section, answer in zip(sections(files["paper-2.html"]), answers(files, 2))
        if "perplexity of the text" in section
    ]
    probabilities = re.findall(r"1/\d+|(?<=, )1\b|\b1(?=,)", page)
    assert len(probabilities) == 8
    assert int(given) == pytest.approx(math.prod(map(Fraction, probabilities)) ** (-1 / 8))


def test_a_quiz_follows_the_seed_and_the_title_and_no_earlier_one_is_lost(term):
    _, first = quiz(term, "03", "--versions", 3)
    said, again = quiz(term, "03", "--versions", 3)
    assert again == first and "Another quiz" not in said
    said, fewer = quiz(term, "03", "--versions", 2)
    assert fewer["paper-2.html"] == first["paper-2.html"] and "key-3.html" not in fewer
    shelf = term.root.parent / "quiz" / "earlier-1"
    assert str(shelf) in said and {p.name: p.read_bytes() for p in shelf.iterdir()} == first
    resit = quiz(term, "03", "--title", "Resit")[1]
    (term.root / "secret_seed.txt").write_text("another seed\n")
    papers = [first, resit, quiz(term, "03")[1]]
    assert len({tuple(sections(each["paper-1.html"])) for each in papers}) == 3
    assert len(sections(quiz(term, "03-04", "--per-chapter", 2)[1]["paper-1.html"])) == 4


def test_an_instructors_exercise_takes_part_with_or_without_a_recipe(term):
    with editing_source(term.root) as source:
        source["cells"] += the_pages_cells() + plain_exercise()
    said, files = quiz(term, "03", "--versions", 4)
    assert "`content` gives no question" in said
    calls = set()
    for version in range(1, 5):
        section = sections(files[f"paper-{version}.html"])[-1]
        assert "may be empty or repeated" in section and len(set(options(section).values())) == 4
        call = text_of(re.search(r"(?s)<pre>.*</pre>", section)[0])
        lengths = eval(call, {"sentence_lengths": lambda text: list(map(len, text))})
        shares = {n: lengths.count(n) / len(lengths) for n in lengths}
        assert eval(answers(files, version)[-1]) == shares
        calls.add(call)
    assert len(calls) == 4 and "A repeated sentence is counted" in files["key-1.html"].decode()

    recipes = term.root / "source" / NAME / "quiz.py"
    recipes.write_text(RECIPE)
    assert "that have length 2" in sections(quiz(term, "03")[1]["paper-1.html"])[-1]
    assert "quiz.py" not in instructions_for(Course(load_config(term.root)), NAME).files
    for old, new, cause in [
        ("These are counts", "No such words", "0 pitfalls of `sentence_lengths`"),
        ("rng.shuffle", "rng.muddle", "recipe for `sentence_lengths` fails"),
        ("(sentences,)", "sentences", "tuple of arguments"),
        ("from autograder", "form autograder", "quiz.py fails with SyntaxError"),
    ]:
        recipes.write_text(RECIPE.replace(old, new))
        assert cause in term.run("quiz", "03", code=2).output


def test_an_exercise_without_pitfalls_is_an_open_question(term):
    with editing_source(term.root) as source:
        source["cells"] += the_pages_cells(CONTRACT.partition("    pitfalls=")[0] + ")")
    _, files = quiz(term, "03")
    assert "Your answer" in sections(files["paper-1.html"])[-1]
    essays = ElementTree.fromstring(files["moodle.xml"]).findall("*[@type='essay']")
    assert text_of(essays[0].findtext("graderinfo/text")) in text_of(files["key-1.html"].decode())
    assert len(essays) == len(qti_assessment(term).findall(".//response_str", QTI)) == 2


def test_our_question_gives_way_when_its_exercise_is_changed_or_optional(term):
    contracts = term.root / "source" / NAME / "contracts.py"
    changed = "reference=lambda history, order: truncate(history, order)[::-1],"
    contracts.write_text(contracts.read_text("utf-8").replace("reference=truncate,", changed))
    with editing_source(term.root) as source:
        for each in source["cells"]:
            each["source"] = re.sub("· Prune.*", "· Prune (optional)", "".join(each["source"]))
        assert cell(source, "prune")
    said, files = quiz(term, "03")
    paper = text_of(files["paper-1.html"].decode())
    assert "You have changed `truncate`" in said and "changed `ngram_prob`" not in said
    assert "too short to fill the context" not in paper and "prune" not in paper


def test_the_cases_of_hidden_tests_are_known(term, monkeypatch):
    drawn = 'hidden.random_cases("truncate", 7)'
    with editing_source(term.root) as source:
        set_hidden_test(
            source, "truncate", f'hidden.compare("truncate", a=[(["x"], 9)], b={drawn})'
        )
    course = Course(load_config(term.root))
    contract = course.contracts["truncate"].contract("truncate")
    monkeypatch.setenv(hidden.SEED_VARIABLE, "secret")
    cases = [*hidden.random_cases("truncate", 7), (("x",), 9), contract.examples[0].case]
    assert set(map(atoms_of, cases)) <= cases_in_tests(contract, course.assignment(NAME), "secret")


def test_an_oral_sheet_shows_its_students_own_code_as_text(term, tmp_path):
    assert "lmgrade grade" in term.run("quiz", "03", "--from-submissions", code=2).output
    blank = dict.fromkeys(Course(load_config(term.root)).assignment(NAME).checked, "")
    trace = tmp_path / "ran"
    own = (
        "def prune(counts, min_count):  # <script>alert(1)</script> \x0c\n"
        f"    open({str(trace)!r}, 'w')\n"
        "    return counts if min_count else {}" + "\n    for _ in []: pass".rjust(70, "\n")
    )
    files = blackboard("ann", "01-10", work())
    files |= blackboard("bob", "01-10", work(**blank | {"prune": own}))
    term.take_and_grade(files | blackboard("cat", "01-10", work(**blank)))
    trace.unlink(missing_ok=True)
    said, top = quiz(term, "03", "--from-submissions")
    sheets = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("quiz/oral/*")}
    assert sheets.keys() == {"ann", "bob"} and "no sheet: cat." in said and not trace.exists()
    assert "<script>alert(1)</script>" in text_of(sheets["bob"]) and "<script" not in sheets["bob"]
    assert "the first 40 of its 52 lines" in sheets["bob"]
    assert "condition on line 3" in sheets["bob"] and "alert" not in sheets["ann"]
    assert sheets["ann"].count('class="listing"') == 2 and "Right." not in sheets["ann"]
    assert top["oral-sheets.html"].count(b"<article>") == 2
    ann, bob = sections(top["oral-key.html"])
    assert ann.count("It passed every test") == 2 and "did not pass" in bob


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["42"], "no assignment '42'"),
        ([","], "Name the chapters"),
        (["16"], "No exercise of 16_project"),
        (["03", "--versions", 0], "--versions"),
        (["03", "--output", "secret_seed.txt"], "is a file"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(term, arguments, cause):
    assert cause in term.run("quiz", *arguments, code=2).output
    assert not (term.root / "quizzes").exists()


@pytest.mark.full
def test_only_the_torch_chapters_need_torch(course, tmp_path):
    light = {"cwd": course, "PYTHONPATH": without_torch(tmp_path)}
    assert "Questions: 45" in run("lmgrade", "quiz", "00-08", "10", **light).stdout
    assert "worked out with torch" in run("lmgrade", "quiz", "09", code=2, **light).stderr


@pytest.mark.full
def test_every_chapter_is_on_the_paper_and_each_question_fits_a_page(term):
    _, files = quiz(term, "01-15")
    paper = files["paper-1.html"].decode()
    assert all(paper.count(f"<small>{number:02} · ") >= 4 for number in range(1, 16))
    with chromium_page(width=670) as page:  # A4 and Letter, less the margins
        page.emulate_media(media="print")
        page.set_content(paper)
        sizes = page.eval_on_selector_all(
            "section", "all => all.map(each => [each.scrollWidth, each.offsetHeight])"
        )
    assert all(width <= 670 and height < 900 for width, height in sizes)
