"""Kill a command just as it is about to change something on disk."""

import os
import sys
import traceback
import warnings

from sqlalchemy import Engine, event

_KILLED = 9


def killed_at(number, command, under):
    """Run it in a fork that dies before its change of this number. True if it got that far."""
    with warnings.catch_warnings(action="ignore"):  # about forking beside threads
        pid = os.fork()
    if pid == 0:
        _run_until(number, command, str(under))
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, _KILLED)
    return code == _KILLED


def _run_until(number, command, folder):
    changes = iter(range(number))

    def change(*_):
        if next(changes, None) is None:
            os._exit(_KILLED)

    def audit(name, arguments):
        if name == "os.rename":
            path = str(arguments[1])
        elif name == "os.remove" or (name == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            path = str(arguments[0])
        else:
            return
        if path.startswith(folder) and not path.endswith((".part", ".lock")):
            change()

    try:
        sys.addaudithook(audit)
        event.listen(Engine, "commit", change)
        command()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
