# SPDX-License-Identifier: GPL-2.0-only
"""Runs a job under one profiler, in rounds, until there are enough samples."""

import os
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from . import HERE, Failure, samples
from .samples import Stack

DRIVER, DRIVERLESS, PERF_FP, PERF_DWARF = SIDES = ("driver", "driverless", "perf-fp", "perf-dwarf")
ENOUGH_SAMPLES, MOST_ROUNDS, ROUND_SECONDS = 1500, 12, 900

# No job reaches the host's network, or leaves a process behind.
APART = ("unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc",
         "sh", "-c", 'ip link set lo up && "$@"', "-")
PERF = ("perf", "record", "-q", "-N", "-B", "-e", "cpu-clock", "-F", "1000", "-m", "32M")
PERF_OPTIONS = {PERF_FP: ("-g",), PERF_DWARF: ("--call-graph", "dwarf,65528")}  # its largest copy


@dataclass(frozen=True)
class Setting:
    runsa: Path
    conda: Path
    inputs: Path
    results: Path


def _job(setting: Setting, action: str, job: str, log: Path, *arguments: str | Path) -> None:
    environment = {"PATH": "/usr/sbin:/usr/bin", "CONDA": str(setting.conda),
                   "HOME": os.environ["HOME"]}
    with log.open("w") as output:
        status = subprocess.call(
            ["timeout", "-s", "KILL", str(ROUND_SECONDS), *APART, HERE / "job", action, job,
             *arguments], cwd=setting.inputs / job, env=environment, stdin=subprocess.DEVNULL,
            stdout=output, stderr=output)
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
        _job(setting, "prepare", job, empty(stamp.parent) / "log")
        stamp.touch()


def _round(setting: Setting, job: str, side: str, result: Path) -> Counter[Stack]:
    log = result.with_suffix(".log")
    if side in PERF_OPTIONS:
        _job(setting, "run", job, log, "native", *PERF, *PERF_OPTIONS[side], "-o", result, "--")
        return samples.of_perf(result)
    _job(setting, "run", job, log, "native", setting.runsa, "-sampler", "driverless",
         "-return-app-exitcode", "-no-summary", "-r", result, "--")
    return samples.of_runsa(setting.runsa, result)


def measure(setting: Setting, job: str, side: str) -> Counter[Stack]:
    folder = empty(setting.results / job / side)
    stacks: Counter[Stack] = Counter()
    for number in range(1, MOST_ROUNDS + 1):
        stacks += _round(setting, job, side, folder / str(number))
        if stacks.total() >= ENOUGH_SAMPLES:
            return stacks
    raise Failure(f"only {stacks.total()} samples in {MOST_ROUNDS} rounds; see {folder}")
