# SPDX-License-Identifier: GPL-2.0-only
"""The test runner, tests/run. See docs/internals/testing.md."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
TESTS = CHECKOUT / "tests"
BUILD = CHECKOUT / "build"


class RunnerError(Exception):
    """A failure whose text is all that the user needs."""
