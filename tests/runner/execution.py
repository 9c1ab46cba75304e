# SPDX-License-Identifier: GPL-2.0-only
"""Running one suite, or finding that it need not run."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from . import CHECKOUT, inputs, tap
from .history import History, Outcome
from .suite import Suite

SUPERVISOR = Path(__file__).with_name("supervisor.py")
PAST_SUDO = ("CHROMIUM", "ITT_PROGRAM")


@dataclass(frozen=True)
class Result:
    verdict: tap.Verdict
    report: str
    remembered: bool = False


def _as_root() -> list[str]:
    """Sampling on the host needs root, under Debian's kernel.perf_event_paranoid."""
    kept = [f"{name}={os.environ[name]}" for name in PAST_SUDO if name in os.environ]
    return [*(["sudo"] if os.geteuid() else []), "env", "-u", "SUDO_UID", *kept]


class Executor:
    def __init__(self, resume: bool, time_limit: float | None) -> None:
        self._resume = resume
        self._time_limit = time_limit
        self._stopped = False
        # Each supervisor ends its suite when the writing end closes.
        self._lifeline, self._writing_end = os.pipe()

    def stop(self) -> None:
        self._stopped = True
        os.close(self._writing_end)

    def _supervise(self, suite: Suite, log: Path) -> int:
        # A guest that is killed cannot remove its own files, so they get a directory that goes.
        with tempfile.TemporaryDirectory(prefix="runsa-suite-") as scratch, \
                log.open("ab") as output:
            command = [*(["env", f"TMPDIR={scratch}"] if suite.kernel else _as_root()),
                       *(f"{name}={value}" for name, value in suite.environment.items()),
                       sys.executable, "-I", str(SUPERVISOR),
                       str(self._time_limit or suite.time_limit()), *suite.command]
            return subprocess.call(command, cwd=CHECKOUT, stdin=self._lifeline, stdout=output,
                                   stderr=output)

    def run(self, suite: Suite) -> Result:
        history, digest = History(suite.name), inputs.digest(suite)
        last = history.last()
        if self._resume and last and last.digest == digest:
            return Result(tap.Verdict(last.tests, []),
                          f"ok     {suite.name}: {last.tests} tests, passed earlier", True)
        log, began = history.new_log(), time.monotonic()
        status = self._supervise(suite, log)
        seconds = time.monotonic() - began
        lines = log.read_text(errors="replace").splitlines()
        verdict = tap.judge(lines, status)
        if not self._stopped:
            # If an input changed meanwhile, it is not known which version passed.
            holds = not verdict.failures and inputs.digest(suite) == digest
            history.record(Outcome(seconds, verdict.passed, digest if holds else None))
        if not verdict.failures:
            return Result(verdict, f"ok     {suite.name}: {verdict.passed} tests, {seconds:.0f} s")
        shown = [line for line in lines if line and not line.startswith("ok ")]
        shown += [line for line in verdict.failures if line not in shown]
        heading = f"FAILED {suite.name}: {seconds:.0f} s, {log.relative_to(CHECKOUT)}"
        return Result(verdict, "\n".join([heading, *shown]))
