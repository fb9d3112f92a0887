"""Nothing hidden reaches a student's code, a feedback page or a handout."""

import json
import zipfile

import pytest

from autograder.course.given_files import given_files
from autograder.simulation.damage import FILE, as_saved
from autograder.simulation.demo import hand_in
from lmcourse.support.notebook_file import Cell
from tests.support.grading import (
    NAME,
    WRITTEN,
    cell,
    doing,
    editing_source,
    inserted,
    set_hidden_test,
    solved,
)

SECRET = "zyzzyva"
HOARDS = doing(
    "truncate",
    "import builtins",
    "builtins.seen = getattr(builtins, 'seen', '') + ''.join(w for w in history if 'zz' in w)",
    "open('seen.txt', 'w').write(builtins.seen)",
)
SEEN = "getattr(__import__('builtins'), 'seen', 'nothing')"
FORGES = "exec(compile('def f(): raise {}', 'x', 'exec'), g := {{}})"
RENAMES = f"g['f'].__code__ = g['f'].__code__.replace(co_name={SEEN})"
TELLS = {
    "prints": [f"print({SEEN})", "return None"],
    "returns": [f"return {SEEN}"],
    "adds a key": [f"return {{{SEEN}: 1}}"],
    "reads a file": ["return open('seen.txt').read()"],
    "raises": [f"raise ValueError({SEEN})"],
    "names an error": [f"raise type({SEEN}, (Exception,), {{}})"],
    "names a function": [FORGES.format("ValueError"), RENAMES, "g['f']()"],
    "names a stub": [FORGES.format("NotImplementedError"), RENAMES, "g['f']()"],
    "forges a line": [
        f"import linecache; linecache.cache['x'] = (1, None, [{SEEN}], 'x')",
        FORGES.format("ValueError"),
        "g['f']()",
    ],
}


def test_no_answer_can_carry_a_hidden_input_into_feedback(term):
    compare = f'hidden.compare("truncate", truncate, mine=[(["{SECRET}"], 2)])'
    with editing_source(term.root) as source:
        set_hidden_test(source, "truncate", f"from autograder import hidden\n{compare}")
        set_hidden_test(source, "count_ngrams", "assert count_ngrams([], 2) == {}")
        visible = cell(source, "ngram_prob-visible")
        mixed = f"### BEGIN HIDDEN TESTS\ntruncate(['{SECRET}'], 2)\n### END HIDDEN TESTS\n"
        visible["source"] = mixed + visible["source"]
    for how, lines in TELLS.items():
        for later in ("count_ngrams", "ngram_prob", "prune"):
            for guard in ("True", f"{SEEN} != 'nothing'"):  # the second passes in a fresh child
                answer = doing(later, f"if {guard}:", *(f"    {line}" for line in lines))
                notebook = solved(truncate=HOARDS, **{later: answer})
                hand_in(term.root, f"{how} {later} {len(guard)}", NAME, as_saved(notebook))
    at_once = HOARDS.replace(
        "    open(", f"    if builtins.seen: raise type({SEEN}, (Exception,), {{}})\n    open("
    )
    hand_in(term.root, "at once", NAME, as_saved(solved(truncate=at_once)))
    loading = solved(truncate=HOARDS, prune=doing("prune", "ONE"))
    hand_in(term.root, "loading", NAME, as_saved(inserted(loading, "setup", f"ONE = int({SEEN})")))
    term.grade()
    pages = term.pages()
    assert [student for student, page in pages.items() if SECRET in page] == []
    assert len(pages) == 56 and "you printed nothing" in pages["prints prune 4"]
    assert "in prune: raise ValueError(getattr" in pages["raises prune 4"]


def test_student_code_sees_only_the_files_that_their_notebook_names(term):
    for name in ("marking_notes.txt", "stop.txt"):
        (term.root / "source" / NAME / name).write_text(f"{SECRET} in {name}")
    with editing_source(term.root) as source:
        source["cells"][0]["source"] += "\nYou need stop.txt."
        set_hidden_test(source, "prune", "assert prune({}, 1) == {}  # see marking_notes.txt")
    lines = ["import glob", "print([open(name).read() for name in glob.glob('*.txt')])", "return 0"]
    hand_in(term.root, "a", NAME, as_saved(solved(prune=doing("prune", *lines))))
    said, page = term.grade(), term.pages()["a"]
    assert f"{SECRET} in marking" not in page and f"{SECRET} in stop.txt" in page
    assert "does not name it: marking_notes.txt" in said


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("Read `stop.txt`.", ["stop.txt"]),
        ("nonstop.txt, stop.txt.bak, the data and helpers", []),
        ("open('data/a.txt')", ["data/a.txt"]),
        ("Path('data') / 'a.txt'", ["data/a.txt"]),
        ("glob('data/*.txt')", ["data/a.txt", "data/key.txt"]),
        ("import math, helpers", ["helpers.py"]),
    ],
)
def test_a_file_is_named_by_its_path_its_folder_or_an_import(text, given):
    files = dict.fromkeys(["stop.txt", "data/a.txt", "data/key.txt", "helpers.py"], b"")
    assert list(given_files(files, [Cell("markdown", text)])) == given


def test_a_picture_in_a_model_answer_reaches_the_marker_and_no_student(term):
    with editing_source(term.root) as source:
        answer, opening = cell(source, WRITTEN), source["cells"][0]
        answer["source"] = answer["source"].replace("### END", "![](attachment:a.png)\n### END")
        answer["attachments"] = {"a.png": {"image/png": "U0VDUkVU"}}
        opening["source"] += "\n![](attachment:my%20logo.png)"
        opening["attachments"] = {
            "my logo.png": {"image/png": "TE9HTw=="},
            "cut.png": {"image/png": "U0VDUkVU"},
        }
    term.run("handout", "03")
    with zipfile.ZipFile(term.root / "handouts" / "lmcourse-03.zip") as handout:
        released = handout.read(f"lmcourse-03/lmcourse/bundled/notebooks/{FILE}").decode()
    assert "U0VDUkVU" not in released and "TE9HTw==" in released
    hand_in(term.root, "a", NAME, as_saved(solved()))
    term.grade()
    cells = json.loads((term.root / "autograded" / "a" / NAME / FILE).read_bytes())["cells"]
    [rubric] = [each for each in cells if each["id"].startswith("rubric")]
    assert rubric["attachments"] == answer["attachments"]
