# SPDX-License-Identifier: GPL-2.0-only
"""The command line."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from . import BenchError, guest, itt, native, reporting, table, viewer
from .groups import GROUPS
from .guest import Machine
from .meter import MIN_SAMPLES, Meter

MACHINES = {"intel": Machine("intel-v4", "6.1"), "amd": Machine("amd-v2", "6.12")}
NATIVE_GROUPS = {
    "stop": ("on this machine, in time", native.stopping),
    "report": ("top-down report of a C++ compile, on this machine", reporting.top_down),
    "viewer": ("the viewer in Chromium, on this machine", viewer.million),
    "itt": ("instructions in the ITT library, per call", itt.calls),
}
MISSED, FAILED = 1, 2


def _arguments() -> Namespace:
    parser = ArgumentParser(prog="bench", description="Measure runsa beside perf, in the test "
                            "machine: see docs/internals/benchmark.md.")
    add = parser.add_argument
    add("--machine", choices=MACHINES, action="append", help="default: all")
    add("--group", choices=[*GROUPS, *NATIVE_GROUPS], action="append", help="of rows; default: all")
    add("--samples", type=int, default=MIN_SAMPLES, metavar="N",
        help=f"between the short and the long run; default and least: {MIN_SAMPLES}")
    add("--build", type=Path, default=Path("build"), metavar="DIR",
        help="where 'make bench-programs' built")
    add("--verbose", action="store_true", help="print each run's raw counts")
    given = parser.parse_args()
    if given.samples < MIN_SAMPLES:
        parser.error(f"with fewer than {MIN_SAMPLES} samples, start-up does not cancel")
    if not (given.build / "bench").is_dir():
        parser.error(f"nothing is built in {given.build}: run 'make bench-programs'")
    return given


def _show(title: str, rows: Iterable[table.Row]) -> int:
    """Print the rows as they come, and return how many miss their targets."""
    misses = 0
    print(f"\n{table.heading(title)}", flush=True)
    for row in rows:
        print(row, flush=True)
        misses += row.is_missed()
    return misses


def _count_misses(machine: Machine, given: Namespace) -> int:
    names = [name for name in given.group or GROUPS if name in GROUPS]
    if not names:
        return 0
    print(f"\n== {machine}: instruction counts on an emulated PMU, not time ==", flush=True)
    with guest.boot(machine, given.build.resolve()) as booted:
        meter = Meter(booted, given.samples, given.verbose)
        return sum(_show(title, rows(meter)) for title, rows in map(GROUPS.__getitem__, names))


def main() -> int:
    given = _arguments()
    try:
        misses = sum(_count_misses(MACHINES[name], given) for name in given.machine or MACHINES)
        for name, (title, rows) in NATIVE_GROUPS.items():
            if name in (given.group or NATIVE_GROUPS):
                misses += _show(title, rows(given.build.resolve()))
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    print(f"\nTargets missed: {misses}." if misses else "\nEvery target is met.")
    return MISSED if misses else 0
