# SPDX-License-Identifier: GPL-2.0-only
"""What runsa and the reference tools say about a program's addresses."""

import bisect
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

CLONE = r"(\.(constprop|isra|part|llvm|lto_priv)\.\d+|\.cold|\.localalias)+$"
# A constant has a type in the same verbose form that has the hashes.
RUST_HASH = r"(?m)::h[0-9a-f]{16}$|(?<=\w)\[[0-9a-f]{8,16}\]|: ([ui](\d+|size)|bool)\b"


class Source(NamedTuple):
    function: str
    file: str
    line: int


Chain = list[Source]


class Answer(NamedTuple):
    symbol: str
    chain: Chain


def run(*command: str | Path, lines: Iterable[str] = (), **environment: str) -> str:
    environment = {**os.environ, "LC_ALL": "C", "DEBUGINFOD_URLS": "", **environment}
    return subprocess.run(command, input="".join(f"{line}\n" for line in lines), text=True,
                          stdout=subprocess.PIPE, check=True, env=environment).stdout


def source(function: str, file: str, line: int) -> Source:
    """Tools differ in how much of a path's start they give, and in how they say "unknown"."""
    return Source(function, "/".join(Path(os.path.normpath(file)).parts[-2:]) if line else "", line)


def demangle(symbols: Iterable[str]) -> dict[str, str]:
    """By c++filt, without what changes from build to build."""
    distinct = sorted(set(symbols))
    names = run("c++filt", lines=(re.sub(CLONE, "", symbol) for symbol in distinct))
    return dict(zip(distinct, re.sub(RUST_HASH, "", names).splitlines(), strict=True))


def folded(name: str) -> list[str]:
    """The functions that a row's name lists."""
    return re.sub(r"^\[folded\] | \| \d+ more$", "", name).split(" | ")


def symbols(program: Path) -> dict[tuple[int, int], set[str]]:
    """The demangled names of each range of code, by nm and c++filt."""
    rows = re.findall(r"^(\w+) (\w+) [tTwWi] ([^@\n]+)", run("nm", "-S", program), re.M)
    names = demangle(name for _, _, name in rows)
    ranges = defaultdict(set)
    for start, size, name in rows:
        ranges[int(start, 16), int(start, 16) + int(size, 16)].add(names[name])
    return ranges


def entries(program: Path) -> dict[int, set[str]]:
    """The names at each address where a function starts, with or without a size."""
    found = defaultdict(set)
    for start, name in re.findall(r"^(\w+) [tTwWi] ([^.\n]+)$", run("nm", program), re.M):
        found[int(start, 16)].add(name)
    return found


def useful_instructions(program: Path) -> list[int]:
    """The addresses of all but padding."""
    listing = run("objdump", "-d", "-j", ".text", "--no-show-raw-insn", program)
    return [int(at, 16) for at, text in re.findall(r"^ *([0-9a-f]+):\t(.*)", listing, re.M)
            if not re.search(r"nop|int3|xchg +%ax,%ax", text)]


def instructions(program: Path, ranges: Iterable[tuple[int, int]]) -> dict[int, tuple[int, int]]:
    """The address of each instruction that lies in one of the ranges, and that range."""
    ordered = sorted(ranges)
    listing = run("objdump", "-d", "--no-show-raw-insn", program)
    found = {}
    for text in re.findall(r"^ *([0-9a-f]+):\t", listing, re.M):
        address = int(text, 16)
        start, end = ordered[bisect.bisect(ordered, (address + 1, 0)) - 1]
        if start <= address < end:
            found[address] = start, end
    return found


def resolve(files: list[Path], addresses: list[int]) -> list[Answer]:
    """What runsa says. The first file is the program, and the others are its debug files."""
    load = re.search(r"LOAD +(\w+) (\w+) .* E ", run("readelf", "-lW", files[0]))
    assert load
    shift = int(load[2], 16) - int(load[1], 16)
    output = run(os.environ["RESOLVE"], *files, lines=(f"{at - shift:x}" for at in addresses))
    rows = (line.split("\t") for line in output.splitlines())
    return [Answer(row[0], [source(row[i], row[i + 1], int(row[i + 2]))
                            for i in range(1, len(row), 3)]) for row in rows]


def addr2line(tool: str, program: Path, addresses: list[int]) -> list[Chain]:
    """What GNU's or LLVM's addr2line says, demangled by c++filt."""
    output = run(tool, "-afie", program, lines=(f"{at:#x}" for at in addresses))
    chains = [re.findall(r"(.*)\n(.*):(\d+|\?).*\n", block)
              for block in re.split(r"^0x[0-9a-f]+\n", output, flags=re.M)[1:]]
    names = demangle(function for chain in chains for function, _, _ in chain)
    return [[source(names[function], file, int(line.replace("?", "0")))
             for function, file, line in chain] for chain in chains]


def go_addr2line(program: Path, addresses: list[int]) -> list[Source]:
    """What Go's own reader of its tables says."""
    rows = run("go", "tool", "addr2line", program, lines=(f"{at:#x}" for at in addresses))
    return [source(function, file, max(int(line), 0))
            for function, file, line in re.findall(r"(.*)\n(.*):(-?\d+)\n", rows)]
