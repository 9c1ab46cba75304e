# SPDX-License-Identifier: GPL-2.0-only
"""What the ITT library costs its program, by single-stepping on this machine."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import BenchError
from .native import AS_ROOT
from .table import Row

CALLS = ("begin", "end", "begin overlapped", "end overlapped")
ROUNDS = 5
ROUND = ("burst", "take-off", "alight")
OUTLAST_FIRST_LEASE = "sleep=2500"
TARGETS = {"dormant": 30, "collecting": 100}


def _step(prefix: list[str], build: Path, program: str) -> list[tuple[int, int]]:
    """For each of CALLS, the instructions in the library and in all. The least of some rounds
    counts, since a stepped clock_gettime() may have to try again."""
    library = f"INTEL_LIBITTNOTIFY64={build / 'librunsa-itt.so'}"
    command = [*prefix, "env", library, str(build / "itt/stepper"), str(build / "itt" / program),
               *ROUND, OUTLAST_FIRST_LEASE, *ROUND, "stop", *ROUND * ROUNDS, "stop"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    counts = [(int(inside), int(whole))
              for inside, whole in map(str.split, done.stdout.splitlines())]
    if done.returncode or len(counts) != len(CALLS) * ROUNDS:
        sys.stderr.write(done.stderr)
        raise BenchError(f"stepping {program} gave {len(counts)} calls")
    return [min(counts[index::len(CALLS)]) for index in range(len(CALLS))]


def _collecting(build: Path, scratch: str) -> list[str]:
    return [*AS_ROOT, str(build / "runsa"), "-sampler", "driverless", "-knob", "sampling-mode=sw",
            "-no-stacks", "-no-summary", "-r", f"{scratch}/r@@@", "--"]


def _rows(state: str, prefix: list[str], build: Path) -> Iterator[Row]:
    glibc, musl = (_step(prefix, build, program) for program in ("program", "program-musl"))
    for call, (inside, _) in zip(CALLS, glibc):
        yield Row(f"{state}: {call}", inside, maximum=TARGETS[state])
    for name, counts in ("glibc", glibc), ("musl", musl):
        yield Row(f"{state}: the worst case, with {name} and the vDSO",
                  max(whole for _, whole in counts))


def calls(build: Path) -> Iterator[Row]:
    yield from _rows("dormant", [], build)
    with tempfile.TemporaryDirectory() as scratch:
        yield from _rows("collecting", _collecting(build, scratch), build)
