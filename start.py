"""Set up the course in .venv, then open it.

python3 start.py                  open the course in JupyterLab (takes --port, --no-browser)
python3 start.py test [--full]    run the tests
python3 start.py lmcourse ...     run a student's command
python3 start.py lmgrade ...      run an instructor's command

Add --light to any of them to leave out torch and transformers.
"""

# An old Python must get as far as the version check, so newer annotations are quoted.
import hashlib
import json
import os
import platform
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
HANDED_OUT = ROOT / "lmcourse" / "bundled" / "notebooks"  # only a handout has this folder
FIRST_WITH_TORCH = "09"
TORCH_EXTRAS = {"neural", "pretrained", "yardsticks"}
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
OLDEST_PYTHON = (3, 11)
NEWEST_PYTHON = (3, 15)  # for which the lock has wheels
SYSTEMS = {"win-amd64", "win-arm64", "mac-x86_64", "mac-arm64", "linux-x86_64", "linux-aarch64"}
DOWNLOADS = "https://www.python.org/downloads/"
WINDOWS_PATH_LIMIT = 259
DEEPEST_FILE = 200  # the characters that an environment adds: torch 2.13 needs about 190


class Machine(NamedTuple):
    """What decides which wheels fit."""

    system: str
    python: "tuple[int, int]"
    macos: int = 0


def this_machine() -> Machine:
    python = sys.version_info[:2]
    if platform.system() == "Darwin":
        macos = int(platform.mac_ver()[0].split(".")[0])
        return Machine(f"mac-{platform.machine()}", python, macos)
    # On Windows, platform.machine() names the processor, even where Python is emulated.
    return Machine(sysconfig.get_platform(), python)


MACHINE = this_machine()


def find_environment() -> Path:
    """Handouts that lie side by side share one, so that a later one installs in seconds."""
    handouts = [ROOT, *sorted(ROOT.parent.glob("lmcourse-*"))] if HANDED_OUT.is_dir() else []
    found = (folder for folder in handouts if (folder / ".venv" / "lmcourse-handout").exists())
    usual = next(found, ROOT) / ".venv"
    if not MACHINE.system.startswith("win"):
        return usual
    # Not in AppData, which the Microsoft Store's Python redirects to a long path.
    owner = ROOT.parent if HANDED_OUT.is_dir() else ROOT
    short = Path.home() / ".lmcourse" / hashlib.sha256(os.fsencode(owner)).hexdigest()[:8]
    is_too_long = len(str(usual)) + DEEPEST_FILE > WINDOWS_PATH_LIMIT
    return short if is_too_long or short.exists() else usual


VENV = find_environment()
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
LOCK = ROOT / "requirements.lock"
INSTALLED = VENV / "lmcourse-installed.json"
UNFINISHED = VENV / "lmcourse-unfinished"


def torch_release(machine: Machine) -> str:
    """As in the lock. Releases after 2.11 need macOS 14."""
    if machine.python >= (3, 15):
        return "2.15.0"
    return "2.11.0" if machine.macos else "2.13.0"


def why_unsupported(machine: Machine) -> "str | None":
    """Why even the packages other than torch may have no build, and what to do."""
    if machine.python > NEWEST_PYTHON:
        return (
            "This Python is newer than the course's packages. "
            f"Install Python 3.14 from {DOWNLOADS} and run this with it."
        )
    if machine.system not in SYSTEMS:
        return (
            f"The course's packages are not built for this Python's platform, {machine.system}. "
            "Run this with a 64-bit Python, on Windows, macOS or Linux."
        )
    return None


def why_no_torch(machine: Machine) -> "str | None":
    """Why torch has no build for the machine, and what to do. None if it has one."""
    if machine.system == "mac-x86_64":
        return (
            "torch's makers no longer build it for Intel Macs, but conda-forge does. Install "
            "Miniforge, and in the course's folder run `conda env create -f environment.yml`, "
            "`conda activate lmcourse` and `lmcourse lab`. If this Mac has an Apple chip, only "
            f"its Python is for Intel: install Python 3.14 from {DOWNLOADS} and run this with it."
        )
    if machine.system == "mac-arm64" and machine.macos < 14 and machine.python >= (3, 15):
        return (
            f"On macOS {machine.macos}, torch has no build for a Python as new as this. "
            f"Install Python 3.14 from {DOWNLOADS} and run this with it."
        )
    if machine.system == "win-arm64" and machine.python >= (3, 14):
        return (
            "On Windows on ARM, torch has no build for a Python as new as this. "
            f"Install Python 3.13 from {DOWNLOADS} and run `py -3.13 start.py`."
        )
    return why_unsupported(machine)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    """Run a set-up step. Its output goes to stderr, so that a command's own can be piped."""
    try:
        return subprocess.call([str(part) for part in command], stdout=sys.stderr, cwd=ROOT) == 0
    except OSError:
        return False


def pip_install(*arguments: str) -> bool:
    options = ["--no-compile", "--constraint", LOCK.name]
    return succeeds(PYTHON, "-m", "pip", "install", *options, *arguments)


def compile_packages() -> None:
    """On every core, where pip would use one. Python compiles on import whatever this misses."""
    say("Preparing the packages for a quick start.")
    succeeds(PYTHON, "-W", "ignore", "-m", "compileall", "-qq", "-j", "0", VENV)


def fingerprint() -> str:
    """What an installation depends on: the pinned versions, and where the course lies."""
    pins = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    return hashlib.sha256(pins + os.fsencode(ROOT)).hexdigest()


def installed_extras() -> "set[str] | None":
    """The extras of a finished, current installation, or None if there is none."""
    try:
        return set(json.loads(INSTALLED.read_text("utf-8"))[fingerprint()])
    except (OSError, ValueError, KeyError):
        return None


def has_this_python() -> bool:
    """Whether the environment works, and takes the same wheels as the Python that runs this."""
    ours = (sysconfig.get_platform(), sys.version_info[:2])
    theirs = "(sysconfig.get_platform(), sys.version_info[:2])"
    return succeeds(PYTHON, "-c", f"import pip, sys, sysconfig; sys.exit({theirs} != {ours})")


def make_environment() -> None:
    # pip takes a half-written package for a whole one, so an interrupted install starts afresh.
    # So does a moved one, whose scripts name the old folder.
    home = VENV / "lmcourse-home"
    moved = home.exists() and home.read_bytes() != os.fsencode(VENV)
    if UNFINISHED.exists() or moved or not has_this_python():
        say(f"Making a Python environment in {VENV}")
        if not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
            sys.exit(
                "Could not make the environment. On Debian or Ubuntu, run "
                "`sudo apt install python3-venv`, then run this again."
            )
    home.write_bytes(os.fsencode(VENV))
    if HANDED_OUT.is_dir():
        (VENV / "lmcourse-handout").touch()


def installed_files(pattern: str) -> "list[Path]":
    on_windows = VENV.glob(f"Lib/site-packages/{pattern}")
    elsewhere = VENV.glob(f"lib/python*/site-packages/{pattern}")
    return [*on_windows, *elsewhere]


def install_torch() -> bool:
    torch = f"torch=={torch_release(MACHINE)}"
    if MACHINE.system in ("win-amd64", "mac-arm64"):
        return pip_install("--no-deps", torch)
    # PyPI has a CUDA build of several GB for Linux, and none for Windows on ARM.
    return pip_install("--no-deps", f"{torch}+cpu") or pip_install(
        "--no-deps", "--index-url", CPU_TORCH_INDEX, f"{torch}+cpu"
    )


def install_course(extras: "set[str]") -> bool:
    if not pip_install("--editable", f".[{','.join(sorted(extras))}]" if extras else "."):
        return False
    # The course's folder is written in UTF-8, but before 3.12.4 Python reads it in the locale's
    # encoding, and then cannot find the course or even start. ASCII reads the same in both.
    if MACHINE.python < (3, 13) and not str(ROOT).isascii():
        for file in installed_files("*lmcourse.pth"):
            file.write_text(f"import sys; sys.path.append({str(ROOT)!a})\n", "ascii")
    return True


def fail_to_install() -> None:
    advice = why_unsupported(MACHINE) or (
        "Check your network and disk space, then run this again. "
        "With --light there is less to install."
    )
    sys.exit(f"The installation failed: see pip's message above. {advice}")


def install(extras: "set[str]") -> "set[str]":
    """Add what is missing of these extras, and return those that are now there."""
    present = installed_extras() if PYTHON.exists() and not UNFINISHED.exists() else None
    if present is not None and extras <= present:
        return present
    make_environment()
    extras = extras | (present or set())
    present = installed_extras()  # a new environment has none
    say("Installing the course. This takes a few minutes, once.")
    UNFINISHED.touch()
    if why_no_torch(MACHINE):
        extras -= TORCH_EXTRAS
    elif "neural" in extras and not install_torch():
        if installed_files("torch"):  # perhaps half of it
            fail_to_install()
        extras -= TORCH_EXTRAS
    if extras != present and not install_course(extras):
        fail_to_install()
    INSTALLED.write_text(json.dumps({fingerprint(): sorted(extras)}), "utf-8")
    UNFINISHED.unlink()
    compile_packages()
    return extras


def set_up(extras: "set[str]") -> None:
    """Without torch most of the course still works, so its lack is only reported."""
    no_build = why_no_torch(MACHINE)
    present = install(extras - TORCH_EXTRAS if no_build else extras)
    if extras <= present:
        return
    reason = no_build or (
        "pip could not get it: see its message above. It is tried again at the next start, "
        "unless you add --light."
    )
    say(f"\ntorch is not installed. Notebooks before {FIRST_WITH_TORCH} work without it.")
    say(f"{reason}\n")


def command_for(arguments: "list[str]") -> "list[str]":
    if not arguments or arguments[0].startswith("-"):
        arguments = ["lmcourse", "lab", *arguments]
    name, *rest = arguments
    needed = {"test": "tests", "lmgrade": "autograder"}.get(name)
    if needed and HANDED_OUT.is_dir() and not (ROOT / needed).is_dir():
        sys.exit(f"A handout has no command {name!r}. To open the notebooks: python3 start.py")
    if name == "test":
        return [str(PYTHON), "-m", "pytest", "--numprocesses=2", "--dist=worksteal", *rest]
    if name in ("lmcourse", "lmgrade"):
        return [str(SCRIPTS / name), *rest]
    sys.exit(f"There is no command {name!r}.\n\n{__doc__}")


def hand_over(command: "list[str]") -> None:
    """Run the command as an activated environment would, and leave Ctrl-C to it."""
    os.environ["PATH"] = str(SCRIPTS) + os.pathsep + os.environ.get("PATH", "")
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def main(arguments: "list[str]") -> None:
    if sys.version_info[:2] < OLDEST_PYTHON:
        sys.exit(
            f"The course needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
            f"Install a newer one from {DOWNLOADS} and run this with it."
        )
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    notebooks = [path.name for path in HANDED_OUT.glob("*.ipynb")] or [FIRST_WITH_TORCH]
    is_light = "--light" in arguments or max(notebooks) < FIRST_WITH_TORCH
    extras = set() if is_light else {"neural", "pretrained"}
    arguments = [argument for argument in arguments if argument != "--light"]
    command = command_for(arguments)
    if arguments[:1] == ["test"]:
        extras |= {"dev"} if is_light else {"dev", "yardsticks"}
        os.chdir(ROOT)
    if arguments[:2] == ["lmcourse", "site"] and (ROOT / "autograder").is_dir():
        extras.add("site")
    try:
        set_up(extras)
    except KeyboardInterrupt:
        sys.exit("\nThe installation was interrupted. Run the same command to start it again.")
    hand_over(command)


if __name__ == "__main__":
    main(sys.argv[1:])
