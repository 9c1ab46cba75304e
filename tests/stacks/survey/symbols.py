# SPDX-License-Identifier: GPL-2.0-only
"""Names a place in a file by binutils, with no help from either profiler."""

import re
from bisect import bisect_right
from functools import cache
from pathlib import Path

from . import output_of

ENTRY = "[entry point]"
ENTRY_BYTES = 64  # glibc's _start has 34, and its loader calls the constructors within 60


class Symbols:
    def __init__(self, path: Path) -> None:
        headers = output_of("readelf", "-hlnW", path)
        self._entry = int(re.findall(r"Entry point address: +(\w+)", headers)[0], 16)
        self._segments = [[int(field, 16) for field in fields] for fields in
                          re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", headers)]
        files = [path, Path(f"{path}.symbols"), *(
            Path(f"/usr/lib/debug/.build-id/{build[:2]}/{build[2:]}.debug")
            for build in re.findall(r"Build ID: ([0-9a-f]+)$", headers, re.MULTILINE))]
        listing = output_of("nm", "-p", "--defined-only", *filter(Path.exists, files))
        self._functions: list[tuple[int, str]] = sorted(
            (int(address, 16), name.removesuffix(".abi0"))
            for address, name in re.findall(r"^(\w+) [TtWw] (.*)$", listing, re.MULTILINE))

    def name(self, offset: int) -> str:
        for start, base, size in self._segments:
            if start <= offset < start + size:
                address = offset - start + base
                if self._entry and 0 <= address - self._entry < ENTRY_BYTES:
                    return ENTRY
                index = bisect_right(self._functions, address, key=lambda symbol: symbol[0])
                return self._functions[index - 1][1] if index else ""
        return ""


@cache
def _symbols(path: str) -> Symbols | None:
    if not path.startswith("/") or not Path(path).is_file():
        return None
    with open(path, "rb") as file:
        return Symbols(Path(path)) if file.read(4) == b"\x7fELF" else None


def name(path: str, offset: int) -> str:
    """Empty if there is none."""
    symbols = _symbols(path)
    return symbols.name(offset) if symbols else ""
