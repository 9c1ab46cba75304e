# SPDX-License-Identifier: GPL-2.0-only
"""Profiles real programs with runsa and with perf, and judges the stacks of both alike."""

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
CHECKOUT = HERE.parents[1]


class Failure(Exception):
    """A job could not be measured."""


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Failure(f"{' '.join(map(str, command))} failed: {done.stderr[-2000:]}")
    return done.stdout
