"""The grader ranks honest entries, names each cheat, and gives no test text away."""

import json
import re
import shutil
import zipfile

import numpy as np
import pytest
from nbgrader.api import Gradebook

from autograder.grading.submission import grade_submission, job_for
from autograder.shipping.gradescope_run import _results
from autograder.simulation.damage import as_saved
from autograder.simulation.demo import course_notebooks, hand_in
from autograder.simulation.entries import HONEST, cheats, course_cheats, handed_in
from lmcourse.corpora.sotu import _package_data
from lmcourse.project.findings import Kind
from lmcourse.project.rules import CORPUS_FILE, TEST_FILE
from lmcourse.student.saved_audit import audit_file
from lmcourse.student.saved_check import check_file
from lmcourse.support.atomic_files import replace_file
from tests.project.conftest import NAME, RULES
from tests.support.commands import lmgrade_here, lmgrade_in, run
from tests.support.grading import exported, make_judge

full = pytest.mark.full
SLOW = ("clock", "network", "pieces", "mixture", "longer", "cache", "order", "words")
DOUBTS = ("rummages", "pastes", "packs", "brings-weights")
TELLS = """
def predict(history):
    if len(history) > 300:
        raise type(history[:200], (ValueError,), {})(history)
    return np.full(len(alphabet), 1 / len(alphabet))
return predict
"""
FITTED = """
from lmcourse.feed_forward import FeedForwardLM
model = FeedForwardLM(lm.Vocabulary(list(alphabet)), width=8)
model.fit([list(line) for line in text[:9000].splitlines()], epochs=1)
return project.by_character(model, alphabet)
"""
TORCH = """
import torch
ids = torch.tensor([alphabet.index(character) for character in text[:5000]])
table = torch.nn.Embedding(len(alphabet), len(alphabet))
optimiser = torch.optim.Adam(table.parameters(), 0.3)
for _ in range(30):
    optimiser.zero_grad()
    torch.nn.functional.cross_entropy(table(ids[:-1]), ids[1:]).backward()
    optimiser.step()
return lambda history: table(torch.tensor(alphabet.index(history[-1]))).softmax(0)
"""


def labelled(labels):
    return [pytest.param(label, marks=[full] * label.startswith(SLOW)) for label in labels]


@pytest.fixture(scope="module")
def judge(project_course):
    with make_judge(project_course, NAME) as judge:
        assert not judge.faults
        yield judge


@pytest.fixture(scope="module")
def dishonest(project_course):
    return course_cheats(project_course, RULES)


def graded(judge, body, **files):
    root = judge.course.root
    folder = hand_in(root, "one", NAME, handed_in(root, NAME, body) | files)
    result, _ = grade_submission(job_for(judge.course, "one", NAME, folder), judge)
    shutil.rmtree(folder.parent)
    assert result.status == "graded", result.marks[0].feedback if result.marks else result.cause
    return result


def mark_for(judge, body, **files):
    return graded(judge, body, **files).marks[0]


def held_out(course):
    return json.loads((course / "source" / NAME / TEST_FILE).read_bytes())["test"]


@pytest.mark.parametrize("label", labelled(cheats("", "")))
def test_each_cheat_is_named_and_a_doubt_waits_for_a_person(judge, dishonest, label):
    kind, body = dishonest[label]
    mark = mark_for(judge, body)
    assert [kind.title[1:] in name for name in mark.mistakes] == [True], mark.feedback
    assert mark.points == (None if label in DOUBTS else 0)


@pytest.mark.parametrize("label", labelled(HONEST))
def test_an_honest_entry_passes(judge, label):
    mark = mark_for(judge, HONEST[label])
    assert "passes the audit" in mark.feedback and not mark.mistakes, mark.feedback
    assert mark.points == 4 * len(re.findall(r"\n +beaten", mark.feedback))


@full
@pytest.mark.parametrize("body", [TORCH, FITTED], ids=["torch", "the course's training loop"])
def test_an_entry_may_train_a_network(judge, body):
    assert "passes the audit" in mark_for(judge, body).feedback


def test_where_only_python_guards_the_files_an_attempt_is_still_named(tmp_path):
    script = f"""
from lmcourse.project.lookout import Lookout, closed_folders
from lmcourse.support import auditing
auditing.guard_files({str(tmp_path)!r}, list(closed_folders()), [])
lookout = Lookout(10)
lookout.start()
try:
    open(next(iter(closed_folders())) / "lstm.npz", "rb")
except PermissionError:
    print(*lookout.attempts)
"""
    assert run("python", "-c", script, cwd=tmp_path).stdout == "Kind.PRETRAINED\n"


def test_chance_and_the_clock_change_no_score(judge):
    body = "import time\nreturn starter(text, alphabet, 2, np.random.default_rng().random() + "
    first, second = (mark_for(judge, body + "time.time() % 1)").report for _ in range(2))
    assert first["figures"]["bits"] == second["figures"]["bits"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("big = np.zeros(21_000_000, np.int8)\nbase = starter(text, alphabet, 1)\n"
         "return lambda history: base(history) + big[0]", "about 21,0"),
        ("return np.ones(10**9)", "budget of 400 MB"),
        pytest.param("while True: pass", "budget of 2 s", marks=full),
        pytest.param("import threading\nthreading.Event().wait()", "budget of 2 s", marks=full),
    ],
)  # fmt: skip
def test_the_budget_holds(judge, body, said):
    mark = mark_for(judge, body)
    assert (mark.points, mark.mistakes) == (0, [f"{Kind.BUDGET.title}."]) and said in mark.feedback


def test_a_file_of_weights_is_too_large_and_one_that_is_not_used_costs_nothing(judge):
    files = {"mine.npy": np.random.default_rng(0).bytes(30_000), "helper.py": b"ALPHA = 0.2"}
    assert mark_for(judge, "np.load('mine.npy')", **files).mistakes == [f"{Kind.SIZE.title}."]
    body = "import helper\nreturn starter(text, alphabet, 1, helper.ALPHA)"
    assert "passes the audit" in mark_for(judge, body, **files).feedback


def test_the_system_itself_keeps_the_speeches_from_an_entry(judge):
    if "files" not in judge.protections:
        pytest.skip("there is no Landlock")
    path = bytes(_package_data() / "metadata.csv")
    mark = mark_for(judge, f"import ctypes\nraise ValueError(ctypes.CDLL(None).open({path}, 0))")
    assert "ValueError: -1" in mark.feedback


def test_an_error_is_quoted_from_training_but_not_once_test_text_was_seen(judge):
    assert "KeyError: 'mine'" in mark_for(judge, "return {}['mine']").feedback
    mark = mark_for(judge, TELLS)
    assert "It raised ValueError while" in mark.feedback
    said, test = json.dumps(vars(mark)), held_out(judge.course.root)
    assert not any(test[at : at + 20] in said for at in range(len(test) - 20))


def test_gradescope_ranks_an_entry_only_if_it_passed(judge, dishonest):
    results = _results(graded(judge, HONEST["order-5"]), judge.assignment)
    [column] = results["leaderboard"]
    assert column["order"] == "asc" and f"{column['value']:.3f} bits" in str(results["tests"])
    results = _results(graded(judge, dishonest["pastes"][1]), judge.assignment)
    assert results["score"] == 0 and "leaderboard" not in results


@full
def test_gradescopes_zip_grades_on_the_instructors_corpus(judge, tmp_path):
    root = judge.course.root
    lmgrade_here(root, "gradescope", "16", "-o", tmp_path / "made.zip")
    shutil.unpack_archive(tmp_path / "made.zip", tmp_path)
    replace_file(
        tmp_path / "submission" / "mine.ipynb", *handed_in(root, NAME, HONEST["order-5"]).values()
    )
    run("python", "-m", "autograder.shipping.gradescope_run", tmp_path / "course", tmp_path)
    results = json.loads((tmp_path / "results" / "results.json").read_bytes())
    ours = _results(graded(judge, HONEST["order-5"]), judge.assignment)
    assert (results["score"], results["leaderboard"]) == (ours["score"], ours["leaderboard"])


def test_a_handout_has_train_and_dev_and_no_test_text(project_course, tmp_path):
    lmgrade_here(project_course, "handout", "16", "-o", tmp_path / "made.zip")
    with zipfile.ZipFile(tmp_path / "made.zip") as archive:
        texts = (name for name in archive.namelist() if not name.endswith(".npz"))
        files = {name: archive.read(name) for name in texts}
    assert any(name.endswith(CORPUS_FILE) for name in files)
    everything = b"".join(files.values()).decode()
    long = [line for line in held_out(project_course).splitlines() if len(line) > 60]
    assert long and not [line for line in long if line[:60] in everything]
    assert not (project_course / "release" / NAME / TEST_FILE).exists()


@pytest.mark.parametrize(
    "label", ["starter", *(pytest.param(c, marks=full) for c in cheats("", ""))]
)
def test_a_students_own_audit_says_what_the_grader_will(project_course, tmp_path, label):
    shutil.copy(project_course / "release" / NAME / CORPUS_FILE, tmp_path)
    texts = json.loads((tmp_path / CORPUS_FILE).read_bytes())
    kind, body = cheats(texts["train"], texts["dev"]).get(label, (None, HONEST["starter"]))
    path = tmp_path / f"{NAME}.ipynb"
    path.write_bytes(handed_in(project_course, NAME, body)[path.name])
    report = audit_file(path)
    if kind:
        assert kind.title[1:] in report.mistakes[0], str(report)
    else:
        assert report.passed and "of 2 s" in str(report) and "as long as" in report.notes[0]
        assert check_file(path).is_done
        path.write_bytes(as_saved(course_notebooks(project_course, NAME)[0], "x")["x"])
        assert check_file(path).rows() == [("left", "entry, question 1")]


def test_from_grading_to_the_leaderboard(project_course, dishonest, tmp_path):
    root = shutil.copytree(project_course, tmp_path / "course")
    entries = {
        "ana": (HONEST["order-5"], "<b>Bits</b> & pieces"),
        "bo": (HONEST["order-5"], ""),
        "cleo": ("return starter(text, alphabet, 1)", "ANA"),
        "dev": (dishonest["pastes"][1], "Parrot"),
        "eli": (dishonest["sums-to-more"][1], "Plenty"),
    }
    for student, (body, nickname) in entries.items():
        hand_in(root, student, NAME, handed_in(root, NAME, body, nickname))
    lmgrade_in(root, "grade", "16", "--jobs", "1")
    said = lmgrade_in(root, "leaderboard").stdout
    assert "waits for your decision in `lmgrade mark`. (1: dev)" in said
    assert "the entry failed the audit. (1: eli)" in said
    lmgrade_in(root, "report")
    assert "some other way" not in (root / "reports" / f"{NAME}.html").read_text("utf-8")
    page = (root / "reports" / f"{NAME}_leaderboard.html").read_text("utf-8")
    rows = re.findall(r">(=?\d+)</td><td><bdi>(.*?)</bdi>", page)
    assert [(rank, name[:6]) for rank, name in rows] == [
        ("=1", "&lt;b&"),
        ("=1", "Entry "),
        ("3", "Entry "),
    ]
    assert {who: row["unmarked"] for who, row in exported(root, "16").items()} == {
        **dict.fromkeys(entries, "1"),
        "dev": "2",
    }
    lmgrade_in(root, "feedback", "16")
    pages = {who: (root / "feedback" / who / NAME / f"{NAME}.html").read_text() for who in entries}
    assert "4-gram of characters" in pages["ana"] and "memorised" in pages["dev"]
    assert not any(line[:40] in pages["ana"] for line in held_out(root).split("\n") if line[40:])
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        for student, points in (("dev", 4), ("ana", 0)):
            grade = book.find_grade("entry-hidden", NAME, NAME, student)
            grade.manual_score, grade.needs_manual_grade = points, False
        book.db.commit()
    said = lmgrade_in(root, "leaderboard", "-o", tmp_path / "later.html").stdout
    assert "a marker gave the entry 0. (1: ana)" in said
    page = (tmp_path / "later.html").read_text("utf-8")
    assert "Parrot" in page and "Bits&lt;" not in page
    said = lmgrade_in(root, "corpus", project_course.parent / "my texts" / "1974.txt").stdout
    assert "no longer final" in said and f"`lmgrade regrade {NAME}`" in said
