# SPDX-License-Identifier: GPL-2.0-only
"""Reads the kernel's console, and decides which of its lines are complaints."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

MARK = b"] vm: idle\r\n"  # the agent's, after each command

# Once the guest is up, any kernel message at the level of a warning or worse is a complaint.
SEVERE = re.compile(r"<[0-4]>")

# Every boot warns of its CPU's flaws and the like, so there only these count.
SEVERE_AT_BOOT = re.compile(r"WARNING: CPU|BUG:|Oops|Call Trace|NMI received|unchecked MSR")

HARMLESS = re.compile("|".join((
    # An emulated CPU is slow, and stands still whenever the host is busy.
    r"hrtimer: interrupt took",
    r"NMI handler \(.*\) took too long|nmi_check_duration: \d+ callbacks suppressed",
    r"sched: (RT throttling activated|DL replenish lagged)",
    r"workqueue: .* hogged CPU",
    # True of any module that Debian did not build.
    r"loading out-of-tree module taints kernel",
)))


class Console:
    """The part of the log that no earlier command has answered for."""

    def __init__(self, state: Path) -> None:
        self._log = state / "console"
        self._bookmark = state / "console.read"

    def _offset(self) -> int:
        return int(self._bookmark.read_text()) if self._bookmark.exists() else 0

    def _unread(self) -> bytes:
        return self._log.read_bytes()[self._offset():] if self._log.exists() else b""

    def is_marked(self) -> bool:
        """Whether the last command's messages have all arrived."""
        return MARK in self._unread()

    def take(self) -> list[str]:
        """Return the lines up to the mark, or all of them if there is none."""
        text, mark, _ = self._unread().partition(MARK)
        self._bookmark.write_text(str(self._offset() + len(text) + len(mark)))
        lines = text.decode(errors="replace").splitlines()
        return lines[:-1] if mark else lines


class Excuses(NamedTuple):
    """Patterns of the messages that a command must cause, and of those that it may."""

    expected: Sequence[str] = ()
    allowed: Sequence[str] = ()


def _lines_matched(pattern: str, text: str) -> set[int]:
    """Return the numbers of the lines that the pattern's matches touch. One can span several."""
    numbers: set[int] = set()
    for match in re.finditer(pattern, text, re.MULTILINE):
        first = text.count("\n", 0, match.start())
        numbers.update(range(first, first + match[0].removesuffix("\n").count("\n") + 1))
    return numbers


def judge(lines: list[str], excuses: Excuses, booting: bool) -> list[str]:
    """Return what is wrong: lines that should not be there, and expected ones that are not."""
    text = "\n".join(lines)
    matched = {pattern: _lines_matched(pattern, text)
               for pattern in (*excuses.expected, *excuses.allowed)}
    excused = {number for numbers in matched.values() for number in numbers}
    is_severe = SEVERE_AT_BOOT.search if booting else SEVERE.match
    faults = [line for number, line in enumerate(lines)
              if is_severe(line) and not HARMLESS.search(line) and number not in excused]
    return faults + [f"(nothing that matches {pattern})" for pattern in excuses.expected
                     if not matched[pattern]]
