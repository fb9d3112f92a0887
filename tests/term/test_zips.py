"""The handout and Gradescope's zip. With --full they are installed as their users install them."""

import ast
import inspect
import json
import re
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from autograder.simulation.damage import FILE, as_saved
from autograder.simulation.demo import hand_in
from lmcourse.exercises.registry import find_contract
from lmcourse.support.torch_use import needs_torch
from tests.support import notebooks
from tests.support.browser import serving
from tests.support.commands import run, unactivated, without_torch
from tests.support.grading import NAME, cell, configure, doing, editing_source, model, solved
from tests.support.handouts import as_student, unpack
from tests.support.notebooks import ALL_NAMES, NAMES

WHOLE_COURSE = f"lmcourse-00-{ALL_NAMES[-1][:2]}"


def test_the_handout_holds_no_secret(lmgrade, course):
    with editing_source(course) as source:
        source["cells"][0]["source"] += "\nHand in by Friday."
        cell(source, "prune-hidden")["outputs"] = [
            {"output_type": "stream", "text": "a secret output"}
        ]
    lmgrade("handout")
    with zipfile.ZipFile(course / "handouts" / f"{WHOLE_COURSE}.zip") as archive:
        names = archive.namelist()
        text = b"\n".join(archive.read(name) for name in names if ".npz" not in name).decode()
    assert [Path(name).stem for name in names if name.endswith(".ipynb")] == ALL_NAMES
    assert not [name for name in names if re.search("autograder|source|tests|seed|git", name)]
    assert not re.search(
        r"BEGIN (SOLUTION|HIDDEN)|Rubric|a fixed seed|secret output|from autograder", text
    )
    assert "Hand in by Friday." in text and sum(".npz" in name for name in names) == 9
    assert not re.search(r"(?m)^def (longest_copied_span|witten_bell|ppmi)\(|Pitfall\(\n", text)


SHOW_THE_REFERENCES = """
import inspect, json, sys
from lmcourse.exercises.checking import visible_suite
from lmcourse.exercises.registry import find_contract
from lmcourse.exercises.running import observe
shown = {}
for contract in map(find_contract, sys.argv[1:]):
    if contract.reference:
        suite, reference = visible_suite(contract), contract.forbidden[0]
        assert not suite.failed(observe(contract, reference, suite.cases, guarded=False))
        shown[contract.id] = inspect.getsource(reference)
print(json.dumps(shown))
"""


def test_in_a_handout_every_reference_runs_and_none_can_be_read(course, tmp_path):
    light = without_torch(tmp_path)  # with which every chapter can still be handed out
    run("lmgrade", "handout", "-o", tmp_path / "h.zip", cwd=course, PYTHONPATH=light)
    handout = unpack(tmp_path / "h.zip", tmp_path) / WHOLE_COURSE
    done = run("python", "-c", SHOW_THE_REFERENCES, *notebooks.GRADED, cwd=handout)
    shown = json.loads(done.stdout)
    stars = sum("★" in str(notebooks.student_notebook(name).cells) for name in NAMES[1:])
    assert len(shown) == len(notebooks.GRADED) - stars
    text = "\n".join(path.read_text("utf-8") for path in handout.rglob("*.py"))
    for exercise, source in shown.items():
        ours = inspect.getsource(find_contract(exercise).forbidden[0])
        assert ours not in text and source.split("\n")[0] == ours.split("\n")[0]
        functions = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef))
        for statement in (statement for function in functions for statement in function.body):
            assert isinstance(statement.value, ast.Constant), source  # a docstring, or `...`


def test_a_handout_checks_its_own_and_earlier_notebooks(lmgrade, tmp_path, pytestconfig):
    lmgrade("handout", "04,12", "-o", tmp_path / "h.zip")
    handout = unpack(tmp_path / "h.zip", tmp_path / "é x") / "lmcourse-04+12"
    for name in NAMES if pytestconfig.getoption("--full") else [NAMES[1], NAMES[4], NAMES[12]]:
        (tmp_path / "mine.ipynb").write_text(json.dumps(notebooks.solved(name)))
        assert "Unanswered" not in as_student(handout, "check", tmp_path / "mine.ipynb").stdout
    assert "no lecture pages" in as_student(handout, "lecture", code=2).stderr
    assert "no command" in run("python", handout / "start.py", "lmgrade", code=1).stderr


@pytest.mark.full
def test_a_handout_starts_with_one_command_and_a_later_one_spares_the_answers(
    lmgrade, course, tmp_path
):
    lmgrade("handout", "00-03"), lmgrade("handout", "03-04")
    folder, work = tmp_path / "mes cours d'été", tmp_path / "work"
    for title in ("lmcourse-00-03", "lmcourse-03-04"):
        unpack(course / "handouts" / f"{title}.zip", folder)
        start = [sys.executable, folder / title / "start.py"]
        with serving([*start, "lmcourse", "lab", work], tmp_path / "home"):
            if title == "lmcourse-00-03":
                (work / FILE).write_bytes(answers := as_saved(solved())[FILE])
        assert "7 of 7" in run("python", *start[1:], "lmcourse", "check", work / FILE).stdout
    assert sorted(path.stem for path in work.glob("*.ipynb")) == NAMES[:5]
    assert (work / FILE).read_bytes() == answers
    assert [path.parent.name for path in folder.glob("*/.venv")] == ["lmcourse-00-03"]
    assert not list(folder.glob("*/.venv/lib/*/site-packages/torch"))


def lay_out(lmgrade, name, root):
    lmgrade("gradescope", name, "-o", root.with_suffix(".zip"))
    unpack(root.with_suffix(".zip"), root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    return root


@pytest.mark.parametrize("file", ["contracts.py", "helpers.py"])
def test_gradescope_gets_torch_wherever_the_assignment_imports_it(lmgrade, course, tmp_path, file):
    with editing_source(course) as notebook:
        cell(notebook, "prune-visible")["source"] += "\nimport helpers"
    (course / "source" / NAME / "helpers.py").touch()
    assert "--light" in (lay_out(lmgrade, "03", tmp_path / "a") / "source/setup.sh").read_text()
    with (course / "source" / NAME / file).open("a") as code:
        code.write("\ndef as_tensor(values):\n    import torch\n    return torch.tensor(values)\n")
    assert "--light" not in (lay_out(lmgrade, "03", tmp_path / "b") / "source/setup.sh").read_text()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import math, torch", True),
        ("from torch.nn import Linear", True),
        ("from transformers import AutoModel", True),
        ("from lmcourse import tokens, neural", True),
        ("from lmcourse.neural.gpt import GPT", True),
        ("import math  # and later torch", False),
        ("from lmcourse.tokens import BOS\nname = 'torch'", False),
        ("import torchlight", False),
    ],
)
def test_every_way_to_import_torch_is_seen(code, expected):
    assert needs_torch(code) == expected


def run_autograder(root, files):
    """The results, and the most memory that its processes held together, in MB."""
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    for name, content in files.items():
        (root / "submission" / name).write_bytes(content)
    process, peak = psutil.Popen([root / "run_autograder"], cwd=root, env=unactivated()), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family) / 1e6)
        time.sleep(0.05)
    assert process.returncode == 0
    return json.loads((root / "results" / "results.json").read_text("utf-8")), peak


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_gradescope_gives_the_same_scores(lmgrade, course, tmp_path):
    configure(course, "c.Limits.memory_megabytes = 800")
    root = lay_out(lmgrade, "03", tmp_path / "autograder")
    (root / "source" / ".venv").symlink_to(sys.prefix)  # in place of what setup.sh installs
    files = as_saved(
        solved(
            truncate=doing("truncate", "math.seen = [*getattr(math, 'seen', []), history]"),
            count_ngrams="def count_ngrams(*_):\n    print('seen', getattr(math, 'seen', 0))",
            ngram_prob=doing(
                "ngram_prob",
                "if not hasattr(math, 'hoard'):",
                "    math.hoard = []",
                "    while True: math.hoard.append(b'x' * 10**7)",
            ),
            prune=model("prune").replace(">= min_count", "> min_count"),
        ),
        "mine.ipynb",
    )
    results, megabytes = run_autograder(root, files)
    hand_in(course, "a", NAME, files)
    lmgrade("grade")
    marks = json.loads((course / "autograded" / "a" / NAME / "result.json").read_bytes())["marks"]
    tests = {re.search(r"\((.*)\)$", test["name"])[1]: test for test in results["tests"]}
    assert {name: (test["score"], test["max_score"]) for name, test in tests.items()} == {
        mark["cell"]: (mark["points"], mark["max_points"]) for mark in marks if mark["report"]
    }
    assert (
        len(tests) == 14
        and 0 < tests["prune-hidden"]["score"] + tests["prune-visible"]["score"] < 4
    )
    for name, test in tests.items():
        assert test["visibility"] == ("visible" if name.endswith("visible") else "after_published")
    assert "seen 0" in tests["count_ngrams-visible"]["output"]  # and so no hidden input
    assert megabytes < 768
    assert "is cut off" in run_autograder(root, {FILE: b"{"})[0]["output"]


@pytest.mark.full
@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_gradescope_installs_torch_and_stays_within_its_memory(lmgrade, tmp_path):
    root = lay_out(lmgrade, "12", tmp_path / "autograder")
    subprocess.run(["bash", root / "source" / "setup.sh"], env=unactivated(), check=True)
    notebook = json.loads(json.dumps(notebooks.solved(NAMES[12])))
    results, megabytes = run_autograder(root, as_saved(notebook))
    assert {test["status"] for test in results["tests"]} == {"passed"} and megabytes < 768
