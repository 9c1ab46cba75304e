# SPDX-License-Identifier: GPL-2.0-only
"""The verdict on a suite, from its TAP output and its exit status."""

import re
from dataclasses import dataclass

NOT_RUN = re.compile(r"# (skip|todo)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Verdict:
    passed: int
    failures: list[str]  # a line for each


def judge(lines: list[str], status: int) -> Verdict:
    """A skipped test counts as failed, and so does a suite that stops early or has no tests."""
    results = [f"not {line}" if line.startswith("ok") and NOT_RUN.search(line) else line
               for line in lines if re.match(r"ok \d|not ok\b", line)]
    failures = [line for line in results if line.startswith("not")]
    passed = len(results) - len(failures)
    plans = [int(line[3:]) for line in lines if re.fullmatch(r"1\.\.\d+", line)]
    if failures:
        return Verdict(passed, failures)
    if status:
        return Verdict(passed, [f"not ok: the suite ended with status {status}"])
    if not passed or plans != [passed]:
        return Verdict(passed, [f"not ok: the suite ran {passed} tests, and planned {sum(plans)}"])
    return Verdict(passed, [])
