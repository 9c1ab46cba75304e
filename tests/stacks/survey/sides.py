# SPDX-License-Identifier: GPL-2.0-only
"""Runs a job under one profiler, in rounds, until there are enough samples."""

import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import HERE, Failure, guest, samples
from .samples import Stack

DRIVER, DRIVERLESS, PERF_FP, PERF_DWARF = SIDES = ("driver", "driverless", "perf-fp", "perf-dwarf")
ENOUGH_SAMPLES, MOST_ROUNDS, ROUND_SECONDS = 1500, 12, 1800

# No job reaches the host's network, or leaves a process behind.
APART = ("unshare", "--net", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc",
         "sh", "-c", 'ip link set lo up && "$@"', "-")
PERF = ("perf", "record", "-q", "-N", "-B", "-e", "cpu-clock", "-F", "1000", "-m", "32M")
PERF_OPTIONS = {PERF_FP: ("-g",), PERF_DWARF: ("--call-graph", "dwarf,65528")}  # its largest copy


@dataclass(frozen=True)
class Setting:
    runsa: Path
    conda: Path
    inputs: Path
    results: Path


def _command(setting: Setting, action: str, job: str, *arguments: str | Path) -> list[str | Path]:
    return ["env", "-i", "-C", setting.inputs / job, "PATH=/usr/sbin:/usr/bin",
            f"CONDA={setting.conda}", HERE / "job", action, job, *arguments]


def _run(command: list[str | Path], log: Path) -> None:
    with log.open("w") as output:
        status = subprocess.call(["timeout", "-s", "KILL", str(ROUND_SECONDS), *APART, *command],
                                 stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    if status:
        raise Failure(f"status {status}; see {log}")


def empty(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def prepare(setting: Setting, job: str) -> None:
    """Make the job's input, unless it is newer than all that defines it."""
    stamp = setting.inputs / job / "prepared"
    sources = [*HERE.glob("jobs/*"), *HERE.glob("programs/*")]
    if not stamp.exists() or any(path.stat().st_mtime > stamp.stat().st_mtime for path in sources):
        _run(_command(setting, "prepare", job), empty(stamp.parent) / "log")
        stamp.touch()


def _perf(side: str, data: Path) -> list[str | Path]:
    return [*PERF, *PERF_OPTIONS[side], "-o", data, "--"]


def _runsa(program: str | Path, sampler: str, result: str | Path) -> list[str | Path]:
    return [program, "-sampler", sampler, "-return-app-exitcode", "-no-summary", "-r", result, "--"]


def _native_round(setting: Setting, job: str, side: str, result: Path) -> Counter[Stack]:
    is_perf = side in PERF_OPTIONS
    profiler = _perf(side, result) if is_perf else _runsa(setting.runsa, side, result)
    _run(_command(setting, "run", job, "native", *profiler), result.with_suffix(".log"))
    return samples.of_perf(result) if is_perf else samples.of_runsa(setting.runsa, result)


def _guest_round(setting: Setting, job: str, machine: guest.Guest, result: Path) -> Counter[Stack]:
    command = _command(setting, "run", job, "emulated", *_runsa(guest.RUNSA, "pmu", guest.RESULT))
    machine.collect(command, result, result.with_suffix(".log"), ROUND_SECONDS)
    return samples.of_runsa(setting.runsa, result)


def _rounds(folder: Path, one_round: Callable[[Path], Counter[Stack]]) -> Counter[Stack]:
    stacks: Counter[Stack] = Counter()
    for number in range(1, MOST_ROUNDS + 1):
        stacks += one_round(folder / str(number))
        if stacks.total() >= ENOUGH_SAMPLES:
            return stacks
    raise Failure(f"only {stacks.total()} samples in {MOST_ROUNDS} rounds; see {folder}")


def measure(setting: Setting, job: str, side: str, folder: Path) -> Counter[Stack]:
    if side != DRIVER:
        return _rounds(folder, partial(_native_round, setting, job, side))
    with guest.booted(setting.runsa, [HERE, setting.conda, setting.inputs / job]) as machine:
        return _rounds(folder, partial(_guest_round, setting, job, machine))
