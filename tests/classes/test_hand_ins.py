"""What a student can put into the exchange, and what is taken from it. No account is needed."""

import getpass
import os
import stat
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from autograder.authoring.creation import begin_course
from autograder.bridge.hand_ins import RefusedError, take_hand_in
from autograder.bridge.privacy import keep_private
from autograder.course.folders import Course
from autograder.course.instructions import instructions_for
from autograder.course.limits import Limits
from autograder.course.settings import load_config
from autograder.course.times import now
from autograder.grading.engine.paths import readable_paths
from lmcourse.student.hub import serve_student
from tests.support.grading import NAME

pytestmark = pytest.mark.skipif(os.name == "nt", reason="nbgrader has no exchange on Windows")


def entry_in(folder, student, time):
    (entry := folder / f"{student}+{NAME}+{time} UTC+random").mkdir()
    (entry / "work.ipynb").write_text("mine")
    (entry / "timestamp.txt").write_text("2020-01-01 00:00:00 UTC")
    return entry


def take(entry, **limits):
    return take_hand_in(entry, entry.parent / "copy", Limits(**limits), check_owner=True)


@pytest.mark.parametrize("hours", [0, -3, 3])
def test_a_time_is_believed_only_if_the_file_system_agrees(tmp_path, hours):
    claimed = now() + timedelta(hours=hours)
    entry = entry_in(tmp_path, "a", claimed)
    for path in (entry / "work.ipynb", entry):
        os.utime(path, (claimed.timestamp(),) * 2)
    taken = take(entry)
    assert abs(taken.time - now()) < timedelta(seconds=30)
    assert (taken.time == claimed) == (not taken.remarks) == (hours == 0)
    assert (taken.folder / "timestamp.txt").read_text() == f"{taken.time} UTC"


def test_no_link_is_followed_and_no_pipe_is_waited_for(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "solutions").write_text("hers")
    entry = entry_in(tmp_path, "a", now())
    (entry / "file").symlink_to(tmp_path / "source" / "solutions")
    (entry / "folder").symlink_to(tmp_path / "source")
    os.mkfifo(entry / "pipe")
    taken = take(entry)
    assert sorted(os.listdir(taken.folder)) == ["timestamp.txt", "work.ipynb"]
    assert len(taken.remarks) == 2
    (link := tmp_path / f"a+{NAME}+{now()}").symlink_to(tmp_path / "source")
    with pytest.raises(RefusedError, match="no folder"):
        take(link)


def test_anothers_name_no_time_and_too_much_are_refused(tmp_path, monkeypatch):
    with pytest.raises(RefusedError, match="no time"):
        take(entry_in(tmp_path, "a", "soon"))
    with pytest.raises(RefusedError, match="no student"):
        take(entry_in(tmp_path, "..", now()))
    with pytest.raises(RefusedError, match="larger than"):
        take(entry_in(tmp_path, "b", now()), file_megabytes=1e-5)
    monkeypatch.setattr(os, "geteuid", lambda: -1)  # so we are not the instructor
    assert take(entry_in(tmp_path, getpass.getuser(), now())).remarks == []
    with pytest.raises(RefusedError, match=f"name of c, but the account {getpass.getuser()}"):
        take(entry_in(tmp_path, "c", now()))


def test_an_exchange_closes_the_course_and_is_closed_to_answers(course, tmp_path, monkeypatch):
    monkeypatch.setenv("LMCOURSE_CACHE", str(readable := tmp_path / "like usr"))
    (exchange := readable / "exchange").mkdir(parents=True)
    exchange.chmod(0o777)
    course.chmod(0o755)
    ours = Course(load_config(course))
    keep_private(SimpleNamespace(root=exchange, coursedir=ours.directory, log=Mock()), ours)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (course, exchange)] == [0o700, 0o1777]
    whole, _ = readable_paths(instructions_for(ours, NAME).secret_paths)
    assert not any(map(exchange.is_relative_to, whole))


@pytest.mark.parametrize("is_there", [False, True])
def test_a_new_course_is_closed_to_others_from_the_start(tmp_path, is_there):
    if is_there:
        (tmp_path / "nlp").mkdir(0o755)
    begin_course(tmp_path / "nlp")
    assert not (tmp_path / "nlp").stat().st_mode & stat.S_IRWXO


def test_no_student_gets_a_server_from_the_instructors_installation(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="use `lmcourse lab`"):
        serve_student(tmp_path, [])
    monkeypatch.setenv("JUPYTERHUB_API_URL", "http://127.0.0.1:1")
    monkeypatch.setattr("lmcourse.student.hub._server", lambda: Path(__file__))
    with pytest.raises(ValueError, match="holds the solutions"):
        serve_student(tmp_path, [])
