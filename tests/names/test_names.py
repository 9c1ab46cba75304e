# SPDX-License-Identifier: GPL-2.0-only
"""Names and lines against other tools, at the instructions of real programs."""

import bisect
import re
import shutil
import struct
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import tools
from machine import cache, debian
from tools import Chain, run

PROGRAMS = Path(__file__).resolve().parent / "programs"
LIBSTDCXX = Path("/usr/lib/x86_64-linux-gnu/debug/libstdc++.so.6")
LIBC = Path("/usr/lib/x86_64-linux-gnu/libc.so.6")
MAKE_REDIS = ("nice", "make", "-C", "src", "redis-server", "MALLOC=libc", "OPTIMIZATION=-O2")
GO_FUNCTION = r"(?!runtime\.e?text)(main|fmt|os|regexp|runtime)\.[\w.(*)]+"
MOST_ADDRESSES = 100_000


def build_redis(directory: Path) -> None:
    tree = directory / "source"
    with debian.archive("deb-src") as archive:
        archive.unpack_source("redis", tree)
    cache.run(*MAKE_REDIS, cwd=tree)
    shutil.move(tree / "src/redis-server", directory)
    shutil.rmtree(tree)


def libc_debug_file() -> Path:
    digits = re.findall(r"Build ID: (\w+)", run("readelf", "-n", LIBC))[0]
    return Path(f"/usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug")


def spread(addresses: list[int]) -> list[int]:
    return addresses[::len(addresses) // MOST_ADDRESSES + 1]


def verdict(ours: Chain, gnu: Chain, llvm: Chain) -> str:
    """docs/internals/testing.md explains each of these."""
    if not any(source.line for source in ours + gnu + llvm):
        return "no line"
    if ours == gnu:
        return "as GNU"
    if ours == llvm:
        return "as LLVM"
    if not (ours and ours[:-1] == llvm[:-1] and ours[-1][1:] == llvm[-1][1:]):
        return "otherwise"
    if ours[-1].function in (gnu[-1].function, re.sub(r" \[clone .*|\..*", "", llvm[-1].function)):
        return "as LLVM, with DWARF's name"
    return "otherwise"


class Programs(unittest.TestCase):
    def setUp(self) -> None:
        self.program = Path(self.enterContext(tempfile.TemporaryDirectory())) / "program"


class Dwarf(Programs):
    def check(self, *files: Path) -> None:
        ranges = tools.symbols(files[-1])
        instructions = tools.instructions(files[0], ranges)
        addresses = spread(list(instructions))
        answers = tools.resolve(list(files), addresses)
        self.assertEqual([(hex(at), answer.symbol) for at, answer in zip(addresses, answers)
                          if not {*tools.folded(answer.symbol.split("@")[0])}
                          <= ranges[instructions[at]]][:5], [])
        rows = list(zip((answer.chain for answer in answers),
                        tools.addr2line("addr2line", files[-1], addresses),
                        tools.addr2line("llvm-addr2line", files[-1], addresses), strict=True))
        counts = Counter(verdict(*row) for row in rows)
        total = len(rows) - counts.pop("no line", 0)
        print(f"{len(rows)} names, {total} with lines: {dict(counts)}", end=" ", file=sys.stderr)
        self.assertGreater(total, 10_000)
        self.assertLessEqual(counts["otherwise"], total // 1000,
                             [row for row in rows if verdict(*row) == "otherwise"][:3])

    def check_built(self, *command: str | Path) -> None:
        run("nice", *command, "-o", self.program)
        self.check(self.program)

    def test_redis(self) -> None:
        self.check(cache.entry("redis", MAKE_REDIS, build_redis) / "redis-server")

    def test_libstdcxx(self) -> None:
        self.check(LIBSTDCXX)

    def test_libc_with_its_compressed_debug_file(self) -> None:
        self.check(LIBC, libc_debug_file())

    def test_the_aliases_in_libc_are_not_taken_for_folded_functions(self) -> None:
        starts = [int(start, 16)
                  for start in re.findall(r"^(\w+) [TWi] ", run("nm", "-D", LIBC), re.M)]
        self.assertGreater(len(starts), 2000)
        for files in [LIBC], [LIBC, libc_debug_file()]:
            self.assertEqual({answer.symbol for answer in tools.resolve(files, starts)
                              if answer.symbol.startswith("[folded]")}, set())

    def test_cxx_by_gcc_in_dwarf_4(self) -> None:
        self.check_built("g++", "-O2", "-gdwarf-4", PROGRAMS / "words.cc")

    def test_cxx_by_clang_in_dwarf_5(self) -> None:
        self.check_built("clang++", "-O2", "-gdwarf-5", "-fuse-ld=lld", PROGRAMS / "words.cc")

    def test_rust(self) -> None:
        self.check_built("rustc", "-O", "-g", "-Csymbol-mangling-version=v0", PROGRAMS / "words.rs")


class SplitDwarf(Programs):
    """The referee is llvm-symbolizer, which finds the .dwo files by itself."""

    def check(self, *command: str | Path, packer: str = "") -> None:
        run("nice", *command, "-o", self.program)
        parts = sorted(self.program.parent.glob("*.dw[op]"))
        addresses = spread(list(tools.instructions(self.program, tools.symbols(self.program))))
        theirs = tools.addr2line("llvm-addr2line", self.program, addresses)
        ours = [answer.chain for answer in tools.resolve([self.program, *parts], addresses)]
        inlined = [(a, b) for a, b in zip(ours, theirs, strict=True) if len(a + b) > 2]
        other = [(a, b) for a, b in inlined if a[:-1] != b[:-1] or a[-1][1:] != b[-1][1:]]
        print(f"{len(inlined)} inlined, {len(other)} differ", end=" ", file=sys.stderr)
        self.assertGreater(len(inlined), 10_000)
        self.assertLessEqual(len(other), len(inlined) // 1000, other[:3])
        if packer:
            package = self.program.with_name("package")
            run(packer, *parts, "-o", package)
            packed = tools.resolve([self.program, package], addresses)
            self.assertTrue([answer.chain for answer in packed] == ours)

    def test_gcc_in_dwarf_4(self) -> None:
        self.check("g++", "-O2", "-gdwarf-4", "-gsplit-dwarf", PROGRAMS / "words.cc", packer="dwp")

    def test_gcc_in_dwarf_5(self) -> None:
        self.check("g++", "-O2", "-gdwarf-5", "-gsplit-dwarf", PROGRAMS / "words.cc")

    def check_clang(self, version: str) -> None:
        unit = self.program.with_suffix(".o")
        run("nice", "clang++", "-O2", version, "-gsplit-dwarf", "-c", PROGRAMS / "words.cc",
            "-o", unit)
        self.check("clang++", unit, packer="llvm-dwp")

    def test_clang_in_dwarf_4(self) -> None:
        self.check_clang("-gdwarf-4")

    def test_clang_in_dwarf_5(self) -> None:
        self.check_clang("-gdwarf-5")

    def test_rust(self) -> None:
        self.check("rustc", "-O", "-g", "-Csplit-debuginfo=packed", PROGRAMS / "words.rs")


class Assembly(Programs):
    """Debian's static libraries keep their symbols. As for perf, each reaches to the next."""

    def check(self, library: str) -> None:
        stripped = self.program.with_suffix(".stripped")
        run("gcc", "-nostdlib", "-static", "-Wl,-e0,--unresolved-symbols=ignore-all",
            "-Wl,--whole-archive", LIBC.with_name(library), "-o", self.program)
        run("strip", "-o", stripped, self.program)
        names = tools.entries(self.program)
        sized = {start for start, _ in tools.symbols(self.program)}
        starts = sorted({*names, *sized})
        addresses = tools.useful_instructions(self.program)
        owners = [starts[bisect.bisect(starts, at) - 1] for at in addresses]
        answers = tools.resolve([self.program], addresses)
        verdicts = Counter("same" if answer.symbol in names[owner] else
                           "unnamed" if answer.symbol.startswith("func@") else "other"
                           for owner, answer in zip(owners, answers) if owner not in sized)
        pairs = set(zip(owners, (answer.symbol for answer in tools.resolve([stripped], addresses))))
        functions, rows = len(set(owners)), len({row for _, row in pairs})
        print(f"{dict(verdicts)}; stripped, {functions} functions in {rows} rows,",
              f"{len(pairs) - rows} sharing one", end=" ", file=sys.stderr)
        self.assertEqual(verdicts["other"], 0)
        self.assertLessEqual(verdicts["unnamed"], verdicts["same"] // 20)
        self.assertGreater(functions, 400)
        self.assertLess(rows, functions * 1.05)
        self.assertLess(len(pairs) - rows, functions // 100)

    def test_libjpeg_turbo(self) -> None:
        self.check("libjpeg.a")

    def test_x264(self) -> None:
        self.check("libx264.a")

    def test_gmp(self) -> None:
        self.check("libgmp.a")


class StrippedGo(Programs):
    def build(self, *options: str, **environment: str) -> None:
        run("nice", "go", "build", "-o", self.program, *options, PROGRAMS / "words.go",
            GOCACHE=str(cache.ROOT / "go"), GOTOOLCHAIN="local", **environment)
        self.stripped = self.program.with_suffix(".stripped")
        run("strip", "-o", self.stripped, self.program)

    def check_names(self) -> dict[int, Chain]:
        """Compare with the symbols that stripping removed. Returns what runsa said."""
        ranges = {span: {name.removesuffix(".abi0") for name in names}
                  for span, names in tools.symbols(self.program).items()
                  if any(re.fullmatch(GO_FUNCTION, name) for name in names)}
        instructions = tools.instructions(self.program, ranges)
        addresses = spread(list(instructions))
        answers = dict(zip(addresses, tools.resolve([self.stripped], addresses), strict=True))
        print(f"{len(addresses)} addresses", end=" ", file=sys.stderr)
        self.assertGreater(len(addresses), 10_000)
        self.assertEqual([(answer, ranges[instructions[at]]) for at, answer in answers.items()
                          if answer.symbol not in ranges[instructions[at]]][:3], [])
        return {at: answer.chain for at, answer in answers.items()}

    def check(self) -> None:
        """Compare lines too, with Go's own tool. It cannot read a position-independent program."""
        ours = self.check_names()
        theirs = tools.go_addr2line(self.program, list(ours))
        self.assertEqual([(chain, source) for chain, source in zip(ours.values(), theirs)
                          if chain != [source]][:3], [])
        self.assertEqual(len(theirs), len(ours))

    def overwrite(self, offset: int, size: int) -> None:
        with self.stripped.open("r+b") as file:
            file.seek(offset)
            file.write(bytes(size))

    def test_fixed(self) -> None:
        self.build()
        self.check()

    def test_32_bits(self) -> None:
        self.build(GOARCH="386")
        self.check()

    def test_position_independent(self) -> None:
        self.build("-buildmode=pie")
        self.check_names()

    def test_linked_by_the_c_linker(self) -> None:
        self.build("-buildmode=pie", "-ldflags=-linkmode=external")
        self.check_names()

    def test_without_section_headers(self) -> None:
        self.build()
        self.overwrite(struct.calcsize("16sHHIQQ"), 8)
        self.overwrite(struct.calcsize("16sHHIQQQIHHHH"), 4)
        self.check()

    def test_without_the_start_of_the_code_in_the_table(self) -> None:
        self.build()
        sections = run("readelf", "-SW", self.stripped)
        table = int(re.findall(r"\.gopclntab +\w+ +\w+ (\w+)", sections)[0], 16)
        self.overwrite(table + 24, 8)
        self.check()


if __name__ == "__main__":
    unittest.main()
