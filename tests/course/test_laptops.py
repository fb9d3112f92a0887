"""The lock installs from wheels alone on the laptops that a class has.

.ci/lock records each pin's wheels in wheels.txt. With --full, uv asks the index itself.
"""

import os
import re
import subprocess
import sys
import tomllib
from functools import cache

import pytest
from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.shipping.package import package_files
from tests.support.commands import ROOT
from tests.support.start import LAPTOPS, SYSTEM_NAMES, load_start

LOCK = ROOT / "requirements.lock"
WHEELS = ROOT / "tests" / "course" / "wheels.txt"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
GLIBC = 28
NEWEST_MINOR = load_start(ROOT, "linux-x86_64", 11).NEWEST_PYTHON[1]
# No release of PyYAML has this wheel. Its source installs without a compiler.
FROM_SOURCE = {("win-arm64", 11): ["pyyaml"]}

on_every_laptop = pytest.mark.parametrize(
    ("laptop", "minor"),
    [(laptop, minor) for laptop in LAPTOPS for minor in range(11, NEWEST_MINOR + 1)],
)


def lines_of(path):
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]


@cache
def recorded_wheels():
    rows = map(str.split, lines_of(WHEELS))
    return {pin: {tag for name in names for tag in tags.parse_tag(name)} for pin, *names in rows}


def applying(lines, laptop, minor):
    system, processor, _ = LAPTOPS[laptop]
    environment = {
        "os_name": "nt" if system == "win32" else "posix",
        "sys_platform": system,
        "platform_system": SYSTEM_NAMES[system],
        "platform_machine": processor,
        "python_version": f"3.{minor}",
        "python_full_version": f"3.{minor}.9",
    }
    needs = map(Requirement, lines)
    return [need for need in needs if not need.marker or need.marker.evaluate(environment)]


def pins_for(laptop, minor):
    pins = applying(lines_of(LOCK), laptop, minor)
    return {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}


def accepted_tags(laptop, minor):
    system, processor, macos = LAPTOPS[laptop]
    if system == "darwin":
        platforms = list(tags.mac_platforms((macos, 0), processor))
    elif system == "linux":
        glibcs = ["1", "2010", "2014", *(f"_2_{each}" for each in range(5, GLIBC + 1))]
        platforms = [f"manylinux{glibc}_{processor}" for glibc in glibcs]
    else:
        platforms = [laptop.replace("-", "_")]
    compiled = tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms)
    return {*compiled, *tags.compatible_tags((3, minor), f"cp3{minor}", platforms)}


def has_torch_on_pypi(laptop, minor):
    start = load_start(ROOT, laptop, minor)
    # Only torch's own index has builds for Windows on ARM.
    return start.why_no_torch(start.MACHINE) is None and laptop != "win-arm64"


@on_every_laptop
def test_every_pin_has_a_wheel_and_start_knows_where_torch_has_none(laptop, minor):
    accepted = accepted_tags(laptop, minor)
    pins = pins_for(laptop, minor)
    lacking = [name for name in pins if not recorded_wheels()[f"{name}=={pins[name]}"] & accepted]
    expected = FROM_SOURCE.get((laptop, minor), [])
    if not has_torch_on_pypi(laptop, minor):
        expected = [*expected, "torch"]
    assert lacking == expected


@on_every_laptop
def test_the_lock_pins_what_the_project_and_start_ask_for(laptop, minor):
    pins = pins_for(laptop, minor)
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    for need in applying(PROJECT["dependencies"] + extras, laptop, minor):
        if need.name != "lmcourse":
            assert need.specifier.contains(pins[canonicalize_name(need.name)], True), need
    start = load_start(ROOT, laptop, minor)
    assert start.torch_release(start.MACHINE) == pins["torch"]


def test_the_lock_names_no_index():
    assert not re.search(r"(?m)://|^-", LOCK.read_text("utf-8") + WHEELS.read_text("utf-8"))


def test_a_handout_has_the_conda_file_that_an_intel_mac_is_sent_to():
    start = load_start(ROOT, "mac-x86_64-11", 13)
    named = re.search(r"conda env create -f ([\w.]+)", start.why_no_torch(start.MACHINE))[1]
    assert b"pytorch-cpu" in package_files(with_weights=False, with_grader=False)[named]


@pytest.mark.full
@on_every_laptop
def test_the_index_resolves_the_lock_from_wheels(laptop, minor):
    system, processor, macos = LAPTOPS[laptop]
    chip = "x86_64" if processor in ("AMD64", "x86_64") else "aarch64"
    target = {"win32": "pc-windows-msvc", "darwin": "apple-darwin", "linux": f"manylinux_2_{GLIBC}"}
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra=dev"]
    command += [f"--constraints={LOCK.name}", "--only-binary=:all:", "--no-annotate"]
    command += ["--no-python-downloads"]
    command += [f"--python-platform={chip}-{target[system]}", f"--python-version=3.{minor}.9"]
    command += [f"--no-binary={name}" for name in FROM_SOURCE.get((laptop, minor), [])]
    if has_torch_on_pypi(laptop, minor):
        command += ["--extra=pretrained", "--extra=yardsticks"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    resolved = dict(re.findall(r"(?m)^(?!nvidia-|cuda-|triton)([\w-]+)==(.+)", done.stdout))
    assert "nbgrader" in resolved
    assert resolved.items() <= pins_for(laptop, minor).items()
