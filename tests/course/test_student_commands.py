import json
import subprocess
import sys

import nbformat
import pytest

from lmcourse.student import saved_check
from tests.support.commands import run
from tests.support.notebooks import cell_named, solved, student_notebook

NAME = "03_markov_ngrams"


def saved(tmp_path, notebook, name="mine (1).ipynb", encoding="utf-8"):
    (tmp_path / name).write_text(json.dumps(notebook, ensure_ascii=False), encoding)
    return tmp_path / name


def test_check_passes_a_solved_notebook_however_it_was_saved(tmp_path):
    notebook = solved(NAME)
    notebook.metadata.kernelspec.name = "my-own-kernel"
    notebook.cells.remove(cell_named(notebook, "prune-visible"))
    report = run("lmcourse", "check", saved(tmp_path, notebook, encoding="utf-16"))
    assert "7 of 7 exercises pass" in report.stdout
    assert "Unanswered" not in report.stdout and report.stderr == ""


def test_check_lists_what_is_unanswered(tmp_path):
    report = run("lmcourse", "check", saved(tmp_path, student_notebook(NAME)), code=1).stdout
    assert "Unanswered exercises: truncate, count_ngrams, ngram_prob" in report
    assert "Unanswered written questions: 1 (two_failures)" in report


def test_check_goes_on_past_broken_cells_and_names_them(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_check, "CELL_SECONDS", 8)
    notebook = solved(NAME, prune="def prune(counts, min_count:\n    pass")
    notebook.cells += map(nbformat.v4.new_code_cell, ["import os; os._exit(0)", "while True: pass"])
    text = saved_check.check_file(saved(tmp_path, notebook)).text()
    assert "`def prune(counts, min_count:` stopped with SyntaxError" in text
    assert "stopped with Python itself exiting" in text and "no result after 8 s" in text
    assert "✗ prune: could not be run" in text and "6 of 7 exercises pass" in text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('{"cells": [{"cell_ty', "cut off"),
        ("an essay", "not a notebook"),
        ('{"cells": []}', "none of the course's exercises"),
    ],
)
def test_check_says_what_is_wrong_with_a_file(tmp_path, content, cause):
    (tmp_path / "x.ipynb").write_text(content)
    error = run("lmcourse", "check", tmp_path / "x.ipynb", code=2).stderr
    assert cause in error and "Traceback" not in error


def test_importing_lmcourse_loads_nothing_heavy_and_reads_no_data():
    script = """
import sys
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
before = set(sys.modules)
import lmcourse
print(sorted({m.split(".")[0] for m in set(sys.modules) - before} - sys.stdlib_module_names))
print([path for path in opened if ".py" not in path[-25:] and not path.isdigit()])
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert lines == ["['lmcourse', 'numpy']", "[]"]
