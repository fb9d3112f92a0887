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
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HANDED_OUT = ROOT / "lmcourse" / "bundled" / "notebooks"  # only a handout has this folder
FIRST_WITH_TORCH = "09"


def find_environment() -> Path:
    """Handouts that lie side by side share one, so that a later one installs in seconds."""
    handouts = [ROOT, *sorted(ROOT.parent.glob("lmcourse-*"))] if HANDED_OUT.is_dir() else []
    found = (folder for folder in handouts if (folder / ".venv" / "lmcourse-handout").exists())
    return next(found, ROOT) / ".venv"


VENV = find_environment()
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
LOCK = ROOT / "requirements.lock"
INSTALLED = VENV / "lmcourse-installed.json"
UNFINISHED = VENV / "lmcourse-unfinished"
OLDEST_PYTHON = (3, 11)
CPU_TORCH = "torch==2.13.0+cpu"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    """Run a set-up step. Its output goes to stderr, so that a command's own can be piped."""
    try:
        return subprocess.call([str(part) for part in command], stdout=sys.stderr, cwd=ROOT) == 0
    except OSError:
        return False


def pip_install(*arguments: str) -> bool:
    return succeeds(PYTHON, "-m", "pip", "install", "--constraint", LOCK.name, *arguments)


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


def make_environment() -> None:
    # pip takes a half-written package for a whole one, so an interrupted install starts afresh.
    # So does a moved one, whose scripts name the old folder.
    home = VENV / "lmcourse-home"
    moved = home.exists() and home.read_bytes() != os.fsencode(VENV)
    if UNFINISHED.exists() or moved or not succeeds(PYTHON, "-c", "import pip"):
        say(f"Making a Python environment in {VENV}")
        if not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
            sys.exit(
                "Could not make the environment. On Debian or Ubuntu, run "
                "`sudo apt install python3-venv`, then run this again."
            )
    home.write_bytes(os.fsencode(VENV))
    if HANDED_OUT.is_dir():
        (VENV / "lmcourse-handout").touch()


def install_torch() -> bool:
    if not sys.platform.startswith("linux"):
        return True
    # On Linux the plain release is a CUDA build of several GB.
    return pip_install(CPU_TORCH) or pip_install(
        "--no-deps", "--index-url", CPU_TORCH_INDEX, CPU_TORCH
    )


def set_up(extras: "set[str]") -> None:
    present = installed_extras() if PYTHON.exists() and not UNFINISHED.exists() else None
    if present is not None and extras <= present:
        return
    extras = extras | (present or set())
    make_environment()
    say("Installing the course. This takes a few minutes, once.")
    UNFINISHED.touch()
    if "neural" in extras and not install_torch():
        sys.exit("Could not install torch. Check your network, or add --light to do without it.")
    if not pip_install("--editable", f".[{','.join(sorted(extras))}]" if extras else "."):
        sys.exit(
            "The installation failed: see pip's message above. Check your network and disk space, "
            "then run this again. With --light there is less to install."
        )
    INSTALLED.write_text(json.dumps({fingerprint(): sorted(extras)}), "utf-8")
    UNFINISHED.unlink()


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
            "Install a newer one from https://www.python.org/downloads/ and run this with it."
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
        extras.add("dev")
        os.chdir(ROOT)
    try:
        set_up(extras)
    except KeyboardInterrupt:
        sys.exit("\nThe installation was interrupted. Run the same command to start it again.")
    hand_over(command)


if __name__ == "__main__":
    main(sys.argv[1:])
