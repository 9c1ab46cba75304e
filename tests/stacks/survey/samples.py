# SPDX-License-Identifier: GPL-2.0-only
"""Reads the stacks of either profiler from the text that `perf script` defines."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from . import output_of

FRAME = re.compile(r"^\t *([0-9a-f]+) (.*) \(([^()]*(?: \(deleted\))?)\)$", re.MULTILINE)
ENDING = re.compile(r"\[(broken|truncated)")
MODULE_RECORD, KERNEL_KIND = 3, 4
KERNEL_PART = re.compile(r"\.ko$|^\[(kernel|bpf|__builtin__)")
KERNEL = "[kernel.kallsyms]"


class Frame(NamedTuple):
    path: str
    offset: int  # in the file
    name: str  # the profiler's

    def __str__(self) -> str:
        return f"{Path(self.path).name}+{self.offset:#x} {self.name[:60]}"


class Stack(NamedTuple):
    """Frames go from the leaf outwards. The ending is runsa's, and empty if it says whole."""
    kernel: tuple[str, ...]
    user: tuple[Frame, ...]
    ending: str


def _stack(text: str, paths: dict[str, str]) -> Stack:
    frames = [Frame(KERNEL if KERNEL_PART.search(module) else paths.get(module, module),
                    int(offset, 16), name) for offset, name, module in FRAME.findall(text)]
    ending = frames.pop().name if frames and ENDING.match(frames[-1].name) else ""
    return Stack(tuple(frame.name for frame in frames if frame.path == KERNEL),
                 tuple(frame for frame in frames if frame.path != KERNEL), ending)


def _stacks(script: str, paths: dict[str, str]) -> Counter[Stack]:
    return Counter(_stack(sample, paths) for sample in script.split("\n\n") if sample.strip())


def _numbers(data: bytes, at: int) -> tuple[int, int, int]:
    """Two numbers in LEB128, and where they end."""
    values = [0, 0]
    for index in range(2):
        for shift in range(0, 70, 7):
            values[index] |= (data[at] & 127) << shift
            at += 1
            if data[at - 1] < 128:
                break
    return values[0], values[1], at


def _records(segment: bytes) -> Iterator[tuple[int, bytes]]:
    while segment:
        end = 16 + int.from_bytes(segment[4:8], "little")
        data, at = subprocess.check_output(["zstd", "-dc"], input=segment[16:end]), 0
        while at < len(data):
            kind, size, at = _numbers(data, at)
            yield kind, data[at:at + size]
            at += size
        segment = segment[end:]


def _module_paths(result: Path) -> dict[str, str]:
    """An export has only the last part of each path. See docs/internals/result-format.md."""
    paths = {}
    for segment in (result / "segments").iterdir():
        for record, payload in _records(segment.read_bytes()):
            if record == MODULE_RECORD:
                _, kind, at = _numbers(payload, 0)
                path = payload[at:].partition(b"\0")[0].decode(errors="replace")
                paths[Path(path).name] = KERNEL if kind == KERNEL_KIND else path
    return paths


def of_runsa(runsa: Path, result: Path) -> Counter[Stack]:
    script = output_of(runsa, "-export", "perf-script", "-r", result)
    result.with_suffix(".txt").write_text(script)
    # A command is runsa until its exec, and the guest has that at another path.
    return _stacks(script, _module_paths(result) | {"runsa": str(runsa)})


def of_perf(data: Path) -> Counter[Stack]:
    """The data, with its copies of stacks, is replaced by the text."""
    script = output_of("perf", "script", "-i", data, "--no-inline", "--max-stack", "1024",
                       "-F", "comm,tid,ip,sym,dso")
    data.with_suffix(".txt").write_text(script)
    data.unlink()
    return _stacks(script, {})
