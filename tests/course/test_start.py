"""start.py's decisions, with the installer replaced by a record of what it was asked."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.commands import ROOT
from tests.support.start import load_start


def copy_to(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("start.py", "pyproject.toml", "requirements.lock"):
        shutil.copy(ROOT / name, folder)
    return folder


def recording(folder, laptop, minor):
    module = load_start(copy_to(folder), laptop, minor)
    module.steps = []
    module.failing = lambda step: False

    def succeeds(*command):
        step = " ".join(map(str, command[1:]))
        module.steps.append(step)
        if "venv" in command:
            shutil.rmtree(module.VENV, ignore_errors=True)
            module.SCRIPTS.mkdir(parents=True)
            module.PYTHON.write_text(str(module.MACHINE))
        return not module.failing(step)

    def has_this_python():
        return module.PYTHON.exists() and module.PYTHON.read_text() == str(module.MACHINE)

    module.succeeds = succeeds
    module.has_this_python = has_this_python
    module.hand_over = lambda command: setattr(module, "command", command)
    return module


@pytest.fixture(autouse=True)
def in_a_home_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")


@pytest.fixture
def start(tmp_path):
    return recording(tmp_path, "linux-x86_64", 11)


def steps_of(start, *arguments):
    start.steps.clear()
    start.main(list(arguments))
    return "\n".join(start.steps)


def test_it_installs_once_and_then_only_opens_the_course(start):
    first = steps_of(start)
    assert "-m venv" in first and "+cpu" in first and ".[neural,pretrained]" in first
    assert "index-url" not in first and "compileall" in start.steps[-1]
    assert steps_of(start, "--port", "9000") == ""
    assert start.command[1:] == ["lab", "--port", "9000"]


def test_light_leaves_torch_out_and_more_can_be_added_later(start):
    assert "+cpu" not in steps_of(start, "--light", "lmgrade", "init", "x")
    assert start.command[1:] == ["init", "x"]
    assert ".[dev]" in steps_of(start, "test", "--light")
    later = steps_of(start, "test", "--full")
    assert ".[dev,neural,pretrained,yardsticks]" in later and "-m venv" not in later
    assert start.command[-1] == "--full"


def test_an_interrupted_install_starts_afresh(start):
    def interrupt(step):
        if "editable" in step:
            raise KeyboardInterrupt

    start.failing = interrupt
    with pytest.raises(SystemExit, match="interrupted"):
        start.main([])
    start.failing = lambda step: False
    assert "venv --clear" in steps_of(start)
    assert steps_of(start) == ""


def test_new_pins_are_installed(start):
    steps_of(start, "--light")
    start.LOCK.write_text("numpy==3")
    assert "editable" in steps_of(start, "--light")


def test_torchs_own_index_is_the_second_choice(start):
    start.failing = lambda step: "+cpu" in step and "index-url" not in step
    assert start.CPU_TORCH_INDEX in steps_of(start)


def test_an_old_python_and_an_unknown_command_are_told_what_to_do(start, monkeypatch):
    with pytest.raises(SystemExit, match="no command 'tset'"):
        start.main(["tset"])
    monkeypatch.setattr(start, "OLDEST_PYTHON", (4, 0))
    with pytest.raises(SystemExit, match="Install a newer one"):
        start.main([])
    assert start.steps == []


@pytest.mark.parametrize(
    ("laptop", "minor", "torch"),
    [
        ("win-amd64", 14, "2.13.0"),
        ("win-amd64", 15, "2.15.0"),
        ("win-arm64", 13, "2.13.0+cpu"),
        ("mac-arm64-13", 14, "2.11.0"),
        ("mac-arm64-14", 15, "2.15.0"),
        ("linux-aarch64", 15, "2.15.0+cpu"),
    ],
)
def test_each_laptop_gets_a_torch_that_is_built_for_it(tmp_path, capsys, laptop, minor, torch):
    steps = steps_of(recording(tmp_path, laptop, minor))
    assert f"torch=={torch}\n" in steps and ".[neural,pretrained]" in steps
    assert "not installed" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("laptop", "minor", "cure"),
    [
        ("mac-x86_64-11", 12, "conda env create"),
        ("mac-arm64-13", 15, "Install Python 3.14"),
        ("win-arm64", 14, "Install Python 3.13"),
        ("linux-x86_64", 99, "Install Python 3.14"),
    ],
)
def test_where_torch_has_no_build_the_rest_is_installed(tmp_path, capsys, laptop, minor, cure):
    start = recording(tmp_path, laptop, minor)
    steps = steps_of(start)
    assert "--editable .\n" in steps and "torch==" not in steps
    assert start.command[1:] == ["lab"]
    said = capsys.readouterr().err
    assert cure in said and "network" not in said
    assert steps_of(start) == "" and cure in capsys.readouterr().err
    assert steps_of(start, "--light") == "" and capsys.readouterr().err == ""


def test_the_advised_python_then_gets_torch_and_the_first_leaves_it_alone(tmp_path, capsys):
    first = recording(tmp_path, "mac-arm64-13", 15)
    steps_of(first)
    capsys.readouterr()
    steps = steps_of(recording(tmp_path, "mac-arm64-13", 14))
    assert "venv --clear" in steps and ".[neural,pretrained]" in steps
    assert steps_of(first) == ""
    assert "not installed" not in capsys.readouterr().err


def test_an_environment_is_kept_only_for_the_python_that_made_it(tmp_path, monkeypatch):
    start = load_start(copy_to(tmp_path), "linux-x86_64", 11)
    assert not start.has_this_python()
    start.PYTHON = sys.executable
    assert start.has_this_python()
    monkeypatch.setattr(start.sysconfig, "get_platform", lambda: "another")
    assert not start.has_this_python()


def test_a_torch_out_of_reach_leaves_a_working_course_and_is_tried_again(start, capsys):
    start.failing = lambda step: "torch==" in step
    assert "--editable .\n" in steps_of(start)
    assert "tried again" in capsys.readouterr().err
    start.failing = lambda step: True  # no network at all
    assert "editable" not in steps_of(start)
    start.failing = lambda step: False
    steps = steps_of(start)
    assert ".[neural,pretrained]" in steps and "-m venv" not in steps


def test_half_a_torch_is_not_kept(start):
    steps_of(start, "--light")
    (start.VENV / "Lib" / "site-packages" / "torch").mkdir(parents=True)
    start.failing = lambda step: "torch==" in step
    with pytest.raises(SystemExit, match="disk space"):
        start.main([])
    assert "venv --clear" in steps_of(start, "--light")


def test_a_failure_on_a_32_bit_python_is_not_blamed_on_the_network(start):
    start.MACHINE = start.Machine("win32", (3, 12))
    start.failing = lambda step: "editable" in step
    with pytest.raises(SystemExit, match="64-bit Python") as stop:
        start.main([])
    assert "network" not in str(stop.value)


def test_on_windows_a_long_folder_has_its_environment_at_home(tmp_path):
    downloads = tmp_path / "OneDrive - The University of Somewhere" / "Language modelling"
    for handout in ("lmcourse-00-03", "lmcourse-04"):
        (downloads / handout / "lmcourse" / "bundled" / "notebooks").mkdir(parents=True)
    first = recording(downloads / "lmcourse-00-03", "win-amd64", 12)
    assert first.VENV.parent == tmp_path / "home" / ".lmcourse"
    assert str(first.VENV) in steps_of(first) and steps_of(first) == ""
    assert recording(downloads / "lmcourse-04", "win-amd64", 12).VENV == first.VENV
    assert recording(downloads / "clone", "win-amd64", 12).VENV != first.VENV
    on_a_mac = recording(downloads / "clone", "mac-arm64-14", 12)
    assert on_a_mac.VENV.parent == downloads / "clone"


def test_on_windows_a_short_folder_keeps_its_environment(tmp_path):
    start = recording(tmp_path, "win-amd64", 12)
    start.ROOT = Path("C:/Users/Student/Downloads/lmcourse")
    assert start.find_environment() == start.ROOT / ".venv"


def test_room_is_left_for_the_deepest_installed_file(start):
    records = Path(sysconfig.get_path("purelib")).glob("*.dist-info/RECORD")
    lines = (line for record in records for line in record.read_text("utf-8").splitlines())
    deepest = max(len(line.split(",")[0]) for line in lines)
    assert len("/Lib/site-packages/") + deepest <= start.DEEPEST_FILE


def test_a_folder_that_is_not_ascii_is_found_whatever_the_locale(tmp_path):
    folder = tmp_path / "Łukasz's 言語"
    start = recording(folder, "linux-x86_64", 11)
    (folder / "the_course.py").write_text("print('found')")
    venv.create(start.VENV, symlinks=os.name != "nt")
    (packages,) = start.VENV.rglob("site-packages")
    (packages / "_lmcourse.pth").write_text(str(folder), "utf-8")  # as hatchling writes it
    assert start.install_course(set())
    assert (packages / "_lmcourse.pth").read_bytes().isascii()
    # As on Windows: file names are Unicode, and the locale's encoding is not.
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "1"}
    said = subprocess.check_output([start.PYTHON, "-c", "import the_course"], env=environment)
    assert said.strip() == b"found"
