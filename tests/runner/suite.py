# SPDX-License-Identifier: GPL-2.0-only
"""What a suite's name stands for: its file, the command that runs it, and its time limit."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from . import BUILD, TESTS, RunnerError

HOST_SECONDS = 15 * 60
GUEST_SECONDS = 30 * 60
OWN_LIMIT = re.compile(rb"^(?:#|//) Time limit: (\d+) minutes", re.MULTILINE)


@dataclass(frozen=True)
class Suite:
    name: str
    file: Path  # a bats file, a script for Node.js or a unit test's program
    command: list[str]  # which prints TAP
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def kernel(self) -> str | None:
        """The guest's, or None for a suite that runs on the host."""
        return self.environment.get("VM_KERNEL")

    def time_limit(self) -> float:
        own = OWN_LIMIT.search(self.file.read_bytes()) if self.file.suffix else None
        return 60 * int(own[1]) if own else GUEST_SECONDS if self.kernel else HOST_SECONDS


def _bats(name: str, file: Path, environment: dict[str, str]) -> Suite:
    return Suite(name, file, ["bats", "--tap", "--timing", str(file)], environment)


def _interpret(name: str) -> Suite:
    match name.split("/"):
        case ["unit", stem]:
            program = BUILD / f"tests/unit/{stem}_test"
            return Suite(name, program, [str(program)],
                         {"CK_TAP_LOG_FILE_NAME": "-", "CK_VERBOSITY": "silent"})
        case ["viewer", stem]:
            script = TESTS / f"viewer/{stem}.test.js"
            node = shutil.which("node") or "node"  # sudo has a path of its own
            return Suite(name, script, [node, "--test-reporter=tap", str(script)])
        case [_, _]:
            return _bats(name, TESTS / f"{name}.bats", {})
        case [kernel, pmu, stem, *sampler] if len(sampler) <= 1:
            return _bats(name, TESTS / f"guest/{stem}.bats",
                         {"VM_KERNEL": kernel, "VM_PMU": pmu, "SAMPLER": "".join(sampler)})
    raise RunnerError(f"'{name}' is not the name of a suite: see tests/run --help")


def named(name: str) -> Suite:
    suite = _interpret(name)
    if not suite.file.is_file():
        raise RunnerError(f"there is no suite '{name}': {suite.file} is missing")
    return suite
