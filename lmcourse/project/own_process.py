"""An entry's process on a student's machine. It refuses in Python what a grader's system does."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

from lmcourse.project.contestant import Contestant
from lmcourse.project.entries import Entry
from lmcourse.project.rules import LEEWAY, Rules
from lmcourse.project.trials import LostError, Process, stopped_at
from lmcourse.support import auditing
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.randomness import replace_entropy
from lmcourse.support.threads import ONE_THREAD

_START = "from lmcourse.project.own_process import serve; serve()"
_POLL_SECONDS = 0.05
_AS_A_GRADER = ONE_THREAD | {"MPLBACKEND": "agg", "PYTHONHASHSEED": "0"}


class OwnProcess(Process):
    def __init__(self, entry: Entry, rules: Rules) -> None:
        self._rules = rules
        self._scratch = tempfile.TemporaryDirectory(prefix="lmcourse-", ignore_cleanup_errors=True)
        for name, content in entry.files.items():
            replace_file(Path(self._scratch.name, name), content)
        paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        self._worker = subprocess.Popen(
            [sys.executable, "-B", "-P", "-X", "utf8", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._scratch.name,
            env=os.environ | _AS_A_GRADER | {"PYTHONPATH": os.pathsep.join(paths)},
        )
        self._end = "made Python exit"
        self._closed = threading.Event()
        # On Windows, the process that we started only launches the one that answers.
        self._process = psutil.Process(self._exchange((entry.packages, rules, os.getcwd())))
        self._at_start = self._reading()
        self._peak = 0.0
        self._allowed = LEEWAY * rules.seconds
        threading.Thread(target=self._patrol, daemon=True).start()

    def ask(self, request: str, *arguments: Any) -> Any:
        if request == "weights":  # counting them is our doing
            self._allowed += LEEWAY * self._rules.seconds
        return self._exchange((request, *arguments))

    def used(self) -> tuple[float, float]:
        seconds, megabytes = self._reading()
        self._peak = max(self._peak, megabytes - self._at_start[1])
        return seconds - self._at_start[0], self._peak

    def close(self) -> None:
        self._closed.set()
        with suppress(psutil.Error):
            self._process.kill()
        with suppress(OSError), self._worker as worker:
            worker.kill()
        self._scratch.cleanup()

    def _exchange(self, message: object) -> Any:
        assert self._worker.stdin and self._worker.stdout
        try:
            pickle.dump(message, self._worker.stdin)
            self._worker.stdin.flush()
            return pickle.load(self._worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise LostError(self._end) from None

    def _reading(self) -> tuple[float, float]:
        times = self._process.cpu_times()
        return times.user + times.system, self._process.memory_info().rss / 1e6

    def _patrol(self) -> None:
        with suppress(psutil.Error):
            while not self._closed.wait(_POLL_SECONDS):
                seconds, megabytes = self.used()
                is_late = seconds > self._allowed
                if is_late or megabytes > LEEWAY * self._rules.megabytes:
                    self._end = stopped_at(self._rules, "seconds" if is_late else "megabytes")
                    self._process.kill()


def serve() -> None:
    # An entry may print, so the pipes move away from the standard streams.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    packages, rules, work_folder = pickle.load(requests)
    for package in ("numpy.random", *packages):
        with suppress(ImportError):
            import_module(package)
    contestant = Contestant(rules)
    scratch = tempfile.tempdir = os.getcwd()
    private = [Path(each).resolve() for each in (Path.home(), Path(scratch).parent, work_folder)]
    readable = [Path(each).resolve() for each in (*sys.path, sys.prefix)]
    contestant.lookout.start()
    auditing.guard_files(scratch, private, readable)
    auditing.guard_processes()
    sys.path.append(scratch)
    replace_entropy()
    reply: object = os.getpid()
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        reply = contestant.answer(*pickle.load(requests))
