"""On Linux a child reaches nothing of the course. The tests make their own targets."""

import os
import socket
import sys

import psutil
import pytest

from autograder.course.instructions import Engine
from autograder.grading.engine.paths import readable_paths
from autograder.simulation.damage import FILE
from tests.support.commands import ROOT
from tests.support.grading import NAME, doing, make_judge, solved

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these protections are Linux's")


@pytest.fixture(scope="module", params=list(Engine))
def refused(request, grade, shared_course):
    """Whether each of some statements raises a PermissionError in an otherwise right answer."""
    with make_judge(shared_course, engine=request.param) as judge:
        assert judge.protections == ["files", "network and processes"]

        def refused(*statements):
            lines = [
                "import os, socket, sqlite3, subprocess, resource",
                f"for statement in {statements!r}:",
                "    try: exec(statement)",
                "    except (PermissionError, ImportError, ValueError, sqlite3.Error): pass",
                "    else: raise RuntimeError(statement)",
            ]
            graded = grade(solved(prune=doing("prune", *lines)), judge)
            assert graded.lost == {}, graded.feedback("prune")
            return True

        yield refused


def test_the_course_the_masters_and_the_private_references_cannot_be_read(refused, shared_course):
    other = next((shared_course / "release").glob("*/*.ipynb"))
    secrets = [
        *(
            shared_course / name
            for name in ("secret_seed.txt", "gradebook.db", f"source/{NAME}/{FILE}")
        ),
        other,
        ROOT / "notebooks" / "source" / NAME / "master.py",
        ROOT / "notebooks" / "source" / NAME / "contracts.py",
        ROOT / "tests" / "second_solutions" / f"ch{NAME}.py",
        f"/proc/{os.getpid()}/environ",
        f"/proc/self/root{other}",
    ]
    assert all(os.path.exists(path) for path in secrets)
    assert refused(
        *(f"open({str(path)!r}, 'rb')" for path in secrets),
        f"os.listdir({str(shared_course / 'submitted')!r})",
        f"os.symlink({str(other)!r}, 'link')",
        "import autograder.private",
    )


def test_nothing_outside_its_own_folder_can_be_changed(refused, shared_course, tmp_path):
    gradebook, mine = shared_course / "gradebook.db", tmp_path / "notes.txt"
    mine.write_text("mine")
    before = gradebook.read_bytes()
    assert refused(
        f"sqlite3.connect({str(gradebook)!r}).execute('delete from grade_cells')",
        *(f"{change}".format(repr(str(mine))) for change in ["open({}, 'w')", "os.remove({})"]),
        *(f"os.{change}({str(mine)!r}, 0)" for change in ["chmod", "truncate"]),
        f"open({str(tmp_path / 'new')!r}, 'w')",
        "open(lm.__file__, 'a')".replace("lm.__file__", repr(str(ROOT / "lmcourse" / "py.typed"))),
    )
    assert (gradebook.read_bytes(), mine.read_text()) == (before, "mine")


def test_there_is_no_network_no_new_process_and_no_signal(refused):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert refused(
            f"socket.create_connection({server.getsockname()})",
            "socket.socket(socket.AF_UNIX)",
            "os.fork() or os._exit(0)",
            "subprocess.run(['true'])",
            "os.execv('/bin/true', ['true'])",
            "os.kill(os.getppid(), 0)",
            "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        )


def test_reading_the_solutions_loses_that_exercise_only(grade, shared_course):
    source = shared_course / "source" / NAME / FILE
    graded = grade(solved(prune=doing("prune", f"open({str(source)!r})")))
    assert graded.lost == {"prune": 0}
    assert "PermissionError" in graded.feedback("prune")


def test_the_child_holds_neither_the_seed_nor_the_tests(grade):
    lines = [
        "import gc, os, sys",
        "assert 'LMCOURSE_SEED' not in os.environ",
        "assert 'autograder.hidden' not in sys.modules",
        "held = {type(each).__name__ for each in gc.unfreeze() or gc.get_objects()}",
        "assert 'Contract' in held and not held & {'Example', 'Pitfall', 'Suite'}",
    ]
    assert grade(solved(prune=doing("prune", *lines))).lost == {}


def test_one_submission_leaves_nothing_for_the_next(grade):
    leaves = ["open('note', 'w').close()", "math.left_behind = True"]
    finds = ["import os", "assert not os.listdir() and not hasattr(math, 'left_behind')"]
    for lines in (leaves, finds):
        assert grade(solved(prune=doing("prune", *lines))).lost == {}
    nurseries = [
        p for p in psutil.Process().children() if "autograder.grading.engine" in str(p.cmdline())
    ]
    assert nurseries and not any(nursery.children() for nursery in nurseries)


def test_a_secret_inside_an_import_folder_is_carved_out(tmp_path, monkeypatch):
    for name in ("package", "deep/course", "deep/other"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "shortcut").symlink_to(tmp_path / "deep")
    monkeypatch.syspath_prepend(tmp_path)
    whole, listed = readable_paths([str(tmp_path / "deep" / "course")])
    inside = {
        path.relative_to(tmp_path).as_posix() for path in whole if path.is_relative_to(tmp_path)
    }
    assert inside == {"package", "deep/other"} and tmp_path in listed
