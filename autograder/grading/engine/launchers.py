"""Two ways to start a child: forked from a warm process, or spawned afresh."""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from autograder.course.instructions import Engine
from autograder.grading.engine.channel import send
from autograder.grading.engine.child import Plan
from lmcourse.corpora.cache import cache_folder
from lmcourse.support.threads import ONE_THREAD

_INHERITED = [
    *("PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE"),
    *("APPDATA", "SYSTEMROOT", "USERNAME", "USERPROFILE"),
]
_START = "import sys; from autograder.grading.engine.child import main; main(sys.argv[1:])"


@dataclass(frozen=True)
class Started:
    requests: IO[bytes]
    replies: IO[bytes]
    end: Callable[[], int]  # kills the child if need be, and gives its exit code


class SpawningLauncher:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def start(self) -> Started:
        process = _python(self.plan)
        assert process.stdin and process.stdout

        def end() -> int:
            process.kill()
            return process.wait()

        return Started(process.stdin, process.stdout, end)

    def close(self) -> None:
        pass


class ForkingLauncher:
    """One child at a time. The nursery starts with the first, and again if it is ever lost."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._nursery: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def start(self) -> Started:
        if self._nursery is None or self._nursery[0].poll() is not None:
            self.close()
            ours, theirs = socket.socketpair()
            with theirs:
                self._nursery = _python(self.plan, theirs.fileno()), ours
        control = self._nursery[1]
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        socket.send_fds(control, [b"+"], [their_requests, their_replies])
        os.close(their_requests)
        os.close(their_replies)

        def end() -> int:
            control.sendall(b"-")
            if not (code := control.recv(4, socket.MSG_WAITALL)):
                raise ConnectionError("the process that starts children has gone")
            return int.from_bytes(code, signed=True)

        return Started(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), end)

    def close(self) -> None:
        if self._nursery:
            (process, control), self._nursery = self._nursery, None
            control.close()
            process.kill()
            process.communicate()


Launcher = ForkingLauncher | SpawningLauncher


def launcher_for(engine: Engine, plan: Plan) -> Launcher:
    if engine == Engine.FORK and sys.platform != "linux":
        raise ValueError("Forking is safe only on Linux. Use --engine spawn.")
    return ForkingLauncher(plan) if engine == Engine.FORK else SpawningLauncher(plan)


def _python(plan: Plan, *inherited_fds: int) -> subprocess.Popen[bytes]:
    environment = {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **ONE_THREAD,  # a child hangs if its parent has used a pool of threads
        "LMCOURSE_CACHE": str(cache_folder().absolute()),
        "MPLBACKEND": "agg",
        "PYTHONHASHSEED": "0",  # so that sets iterate alike in every run
    }
    process = subprocess.Popen(
        [sys.executable, "-B", "-P", "-X", "utf8", "-c", _START, *map(str, inherited_fds)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        pass_fds=inherited_fds,
        start_new_session=True,
    )
    assert process.stdin
    send(process.stdin, pickle.dumps(plan))
    return process
