"""Store what the installed version writes, as tests/released/VERSION.tar.xz. All is simulated.

Run once, on the commit that is released: python -m tests.released.make

course/    every chapter: edited sources, a handout, a roster, deadlines, imports, grades and marks
mishaps/   one chapter, after resubmissions, damaged files and Canvas's LATE
*.csv      the export of each of those
work/      a student's folder, with every answer
models/    a saved model of each kind, and what each predicts
manual/    the pages whose examples must keep working
"""

import json
import shutil
import tarfile
import tempfile
import tomllib
from datetime import datetime
from pathlib import Path
from random import Random

from nbgrader.api import Gradebook

import lmcourse as lm
from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook
from autograder.course.settings import load_config
from autograder.marking.desk import Desk
from autograder.simulation.answers import filled_in, read_notebook, simulated_answers
from autograder.simulation.damage import FILE, as_saved
from autograder.simulation.demo import course_notebooks
from lmcourse.student.work_folder import refresh
from lmcourse.support.notebook_file import cells_of
from tests.released.models import fingerprint, small_models
from tests.support.commands import ROOT, run
from tests.support.grading import NAME, WRITTEN, cell, configure, editing_source, solved
from tests.support.lms import ABSENT, ANN, DUE, OTHER_ANN, SYSTEMS, TARDY, ZOE, zipped
from tests.support.marking import Window
from tests.support.notebooks import ALL_NAMES, EXERCISES, NAMES

EARLY, IN_TIME, LATE = datetime(2026, 8, 31, 9), datetime(2026, 9, 1, 20), datetime(2026, 9, 3, 8)
SKIPPED = ["string_id", "two_models", "back_off", "learn_merges", "project"]  # optional ones

STARTER = "def entry(text, alphabet):\n    return starter(text, alphabet)"


def begin(root):
    run("lmgrade", "init", root)
    (root / "secret_seed.txt").write_text("the seed of a simulated class\n")


def take(root, name, system, uploads):
    """Import (student, time, notebook's bytes), as that LMS would hand them over."""
    lms = SYSTEMS[system]
    files = {lms.prefix(who, when) + f"{name}.ipynb": raw for who, when, raw in uploads}
    with tempfile.TemporaryDirectory() as downloads:
        sheet = Path(downloads, "grades.csv")
        sheet.write_bytes(lms.sheet({}, {}))
        download = zipped(Path(downloads, "download.zip"), files)
        run("lmgrade", "import", name, download, "--roster", sheet, cwd=root)


def mark(root, name, student, grade_id, points, comment=None, extra=None):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        grade = book.find_grade(grade_id, name, name, student.login)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = points, extra, False
        if comment:
            book.find_comment(grade_id, name, name, student.login).manual_comment = comment
        book.db.commit()


def edit_sources(root):
    for name in NAMES:
        path = root / "source" / name / f"{name}.ipynb"
        source = read_notebook(path)
        source["cells"][0]["source"] += "\n\nHand this in by Tuesday."
        path.write_text(json.dumps(source, indent=1))
    (root / "source" / NAME / "rare.txt").write_text("zebra\n")
    with editing_source(root) as source:
        source["cells"][0]["source"] += " You also get the file `rare.txt`."
        cell(source, "truncate-hidden")["metadata"]["nbgrader"]["points"] = 5
        test = cell(source, "prune-hidden")
        test["source"] = test["source"].replace("### END", "assert prune({}, 9) == {}\n### END")


def make_course(root):
    begin(root)
    configure(root, 'c.Calendar.timezone = "Europe/Amsterdam"')
    edit_sources(root)
    run("lmgrade", "handout", NAME, cwd=root)
    shutil.rmtree(root / "handouts")  # for its size. The course keeps what went out
    for name in ALL_NAMES[1:]:
        released, model = course_notebooks(root, name)
        reads_a_file = {"prune": "RARE = open('rare.txt').read()\n\n" + model.get("prune", "")}
        reads_a_file["prune"] = reads_a_file["prune"].replace("):\n", "):\n    assert RARE\n", 1)
        answers = {
            ZOE: model | reads_a_file,
            ANN: simulated_answers(model, Random(name), skill=0.6),
            TARDY: {key: text for key, text in model.items() if key not in SKIPPED},
        }
        if name not in NAMES:  # the project
            answers = dict.fromkeys(answers, model | {"entry": STARTER})
        saved = {who: as_saved(filled_in(released, each))[FILE] for who, each in answers.items()}
        take(root, name, "Blackboard", [(ZOE, EARLY, as_saved(released)[FILE])])
        times = {ZOE: IN_TIME, ANN: IN_TIME, TARDY: LATE}
        take(root, name, "Blackboard", [(who, times[who], saved[who]) for who in saved])
        run("lmgrade", "due", name, DUE, "--per-day", 10, "--grace", 15, cwd=root)
    run("lmgrade", "due", "02", "2026-09-04 12:00", "--student", TARDY.login, cwd=root)
    run("lmgrade", "grade", cwd=root)
    for name in ALL_NAMES[1:]:
        cells = cells_of(read_notebook(root / "source" / name / f"{name}.ipynb"))
        for written in (each for each in cells if each.is_answer and each.points):
            mark(root, name, ZOE, written.grade_id, written.points, "Clear, and to the point.")
            mark(root, name, TARDY, written.grade_id, written.points - 0.5)
    mark(root, NAME, ANN, "prune-visible", 0.5, extra=1)
    mark_by_rubric(root)


def mark_by_rubric(root):
    course = Course(load_config(root))
    with open_gradebook(course) as book:
        window = Window(Desk(course, book, NAME), "A simulated marker")
        window.open(ANN.login, alone=True).save(1, comment="Half of it.")


def make_mishaps(root):
    begin(root)
    for folder in root.glob("*/[0-9][0-9]_*"):
        if folder.name != NAME:
            shutil.rmtree(folder)
    good, no_idea = as_saved(solved())[FILE], as_saved(solved(**{WRITTEN: "No idea"}))[FILE]
    blank = as_saved(solved(**{WRITTEN: ""}))[FILE]
    take(root, NAME, "Canvas", [(who, EARLY, good) for who in (ZOE, ANN, OTHER_ANN, ABSENT)])
    run("lmgrade", "due", "03", DUE, "--per-day", 10, cwd=root)
    run("lmgrade", "grade", cwd=root)
    for who in (ZOE, ANN, OTHER_ANN, ABSENT):
        mark(root, NAME, who, WRITTEN, 3, "Excellent.")
    noon = datetime(2026, 9, 1, 12)
    second = [(ZOE, noon, good[:9000]), (ANN, noon, blank), (OTHER_ANN, LATE, good[:9000])]
    for uploads in (second, [(ZOE, IN_TIME, no_idea), (TARDY, LATE, good)]):
        take(root, NAME, "Canvas", uploads)
        run("lmgrade", "grade", cwd=root)
    mark(root, NAME, TARDY, WRITTEN, 2)


def make_work(folder, course):
    refresh(folder)
    for name in ALL_NAMES:
        path = folder / f"{name}.ipynb"
        notebook = filled_in(read_notebook(path), course_notebooks(course, name)[1])
        path.write_bytes(as_saved(notebook)[FILE])


def make_models(folder):
    folder.mkdir()
    predicted = {}
    for model in small_models():
        path = folder / f"{type(model).__name__}.npz"
        lm.save_model(model, path, {"by": "a simulated student"})
        predicted[path.name] = fingerprint(lm.load_model(path))
    (folder / "predicted.json").write_text(json.dumps(predicted))


def anonymous(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for title, make in {"course": make_course, "mishaps": make_mishaps}.items():
            make(root / title)
            run("lmgrade", "export", "--by=exercise", "-o", root / f"{title}.csv", cwd=root / title)
        make_work(root / "work", root / "course")
        make_models(root / "models")
        shutil.copytree(ROOT / "docs", root / "manual", ignore=shutil.ignore_patterns("pictures"))
        (root / "exercises.txt").write_text("\n".join(EXERCISES))
        target = Path(__file__).with_name(f"{version}.tar.xz")
        with tarfile.open(target, "x:xz", preset=9) as archive:
            for path in sorted(root.iterdir()):
                archive.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    main()
