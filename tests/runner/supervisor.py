# SPDX-License-Identifier: GPL-2.0-only
"""supervisor.py SECONDS COMMAND...: runs a suite, and leaves none of its processes behind.

The suite ends early when its time is up or when standard input closes, as it does however the
runner dies. This is a program of its own so that it can be root when the suite is. It adopts the
suite's orphans, so emulators and daemons that start their own sessions are still its descendants.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 5
POLL_SECONDS = 0.05
CONSOLE_LINES = 40
CUT_SHORT = 124


def _reset_signals() -> None:
    """An ignored or blocked signal is inherited, as SIGHUP is from nohup, and tests send them."""
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


def _wait(suite: int, seconds: float, watched: list[int]) -> int | None:
    """Reap orphans until the suite ends. Return its status, or None at the deadline or on input."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not select.select(watched, [], [], POLL_SECONDS)[0]:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == suite:
                status = os.waitstatus_to_exitcode(ended[1])
                return status if status >= 0 else 128 - status
    return None


def _children() -> list[int]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = (process / "stat").read_bytes().rpartition(b")")[2].split()[1]
            if int(parent) == os.getpid():
                found.append(int(process.name))
    return found


def _kill_descendants() -> None:
    """Only children are killed, whose pids cannot be reused yet. Theirs then become children."""
    while children := _children():
        for child in children:
            with suppress(PermissionError):
                os.kill(child, signal.SIGKILL)
        os.wait()


def _consoles() -> list[str]:
    """The last words of the suite's guests, which have a temporary directory to themselves."""
    lines = []
    if "VM_KERNEL" in os.environ:
        for console in Path(os.environ["TMPDIR"]).glob("runsa-vm-*/console"):
            with suppress(OSError):
                lines += console.read_text(errors="replace").splitlines()[-CONSOLE_LINES:]
    return [f"# console: {line}" for line in lines]


def supervise(seconds: float, command: list[str]) -> int:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # A signal to the runner's group arrives here as the end of the input.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    began = time.monotonic()
    suite = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True,
                             preexec_fn=_reset_signals)
    status = _wait(suite.pid, seconds, [sys.stdin.fileno()])
    if status is not None:
        _kill_descendants()
        return status
    late, consoles = time.monotonic() - began >= seconds, _consoles()
    # On this signal bats names the test that it was in, and removes its files.
    os.killpg(suite.pid, signal.SIGINT)
    _wait(suite.pid, GRACE_SECONDS, [])
    _kill_descendants()
    reason = f"took longer than its limit of {seconds:g} s" if late else "was interrupted"
    print("", *consoles, f"not ok: the suite {reason}", sep="\n")
    return CUT_SHORT


if __name__ == "__main__":
    sys.exit(supervise(float(sys.argv[1]), sys.argv[2:]))
