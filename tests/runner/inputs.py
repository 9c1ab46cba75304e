# SPDX-License-Identifier: GPL-2.0-only
"""A digest of what a suite tests and of what it tests with. A pass holds while this is the same.

A bats file's inputs are read off its text and that of the helpers that it loads.
"""

import functools
import hashlib
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import BUILD, CHECKOUT, TESTS, RunnerError
from .suite import Suite

LOADED = re.compile(r'^\s*(?:load |# shellcheck source=)([\w./-]+?)(?:\.bash)?$', re.MULTILINE)
# As the host spells a path in the checkout, and as a guest does.
NAMED = re.compile(r'(?:(?<!/)\$CHECKOUT"?|(?<![\w/])/runsa)/((?:[\w.-]+/)*[\w.-]+)')
WHOLE_CHECKOUT = re.compile(r'\$CHECKOUT(?!"?/)')
DECLARED = re.compile(r"^# Also reads: (.*)$", re.MULTILINE)

# Named, but only to write there or to search for programs.
NOT_INPUTS = re.compile(r"build(/workloads|/test-logs.*|/driver-counts.*)?")
SUITES_AND_RULES = (".bats", ".bash", ".test.js", ".mk")
SETTINGS = ("CHROMIUM", "COUNTS", "ITT_PROGRAM", "RUNSA", "RUNTIMES", "SHORT_JOBS")


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif path.name != "__pycache__":
        for child in path.iterdir():
            yield from [child] if child.is_symlink() else _files(child)


def _scripts(script: Path) -> set[Path]:
    """It and all that it loads. Bats looks for a helper beside the suite's own file."""
    found, waiting = set(), [script]
    while waiting:
        current = waiting.pop()
        found.add(current)
        helpers = {(folder / f"{name}.bash").resolve() for folder in (script.parent, current.parent)
                   for name in LOADED.findall(current.read_text())}
        waiting += [helper for helper in helpers - found if helper.exists()]
    return found


def _companions(scripts: Iterable[Path]) -> Iterator[Path]:
    """The programs and data beside scripts, which reach them by relative paths."""
    for folder in {script.parent for script in scripts} - {TESTS}:
        yield from (file for file in _files(folder) if not file.name.endswith(SUITES_AND_RULES))


def _mentions(text: str, word: str) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None


def _product(with_manual: bool) -> Iterator[Path]:
    """What `make install` or DKMS works from."""
    for path in CHECKOUT.iterdir():
        is_manual = path.name == "docs" or path.suffix == ".md"
        if path not in (BUILD, TESTS) and path.name[0] != "." and (with_manual or not is_manual):
            yield path


def _of_bats(suite: Suite, scripts: set[Path], text: str) -> Iterator[Path]:
    yield from scripts
    yield from _companions(scripts)
    yield from (CHECKOUT / name for name in NAMED.findall(text) if not NOT_INPUTS.fullmatch(name))
    yield from (CHECKOUT / name for line in DECLARED.findall(text) for name in line.split())
    yield from (path for path in BUILD.glob("workloads/*") if _mentions(text, path.name))
    if _mentions(text, "RUNSA"):
        yield BUILD / "runsa"
    if WHOLE_CHECKOUT.search(text):
        yield from _product(with_manual=not suite.kernel)
    if suite.kernel:
        yield TESTS / "vm/machine"
        if _mentions(text, "sampdrv"):
            yield from (BUILD / "runsa", BUILD / f"modules/{suite.kernel}/sampdrv.ko")


def _of_viewer(suite: Suite) -> Iterator[Path]:
    yield from _companions([suite.file])
    yield from (TESTS / "package-lock.json", BUILD / "runsa", BUILD / "workloads",
                BUILD / "tests/viewer/write_result")


def _of_unit(suite: Suite) -> Iterator[Path]:
    """The program has runsa's code linked in, and has the paths of any others that it runs."""
    for name in re.findall(rb"\0((?:build|tests)/[\w./-]+)", suite.file.read_bytes()):
        if (path := CHECKOUT / name.decode()).exists():
            yield path


def _machine(kernel: str, text: str) -> Iterator[str]:
    """The emulator, the kernel and the disks. They are large and never rewritten, so dates do."""
    disks: list[list[str]] = [[]]
    disks += [[option] for option in ("--dkms", "--podman") if option in text]
    for disk in disks:
        command = [str(TESTS / "vm/vm"), "prepare", "--print", "--kernel", kernel, *disk]
        done = subprocess.run(command, cwd=CHECKOUT, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise RunnerError(f"the test machine cannot be prepared for {kernel}")
        yield from (f"{path} {os.stat(path).st_mtime_ns}" for path in done.stdout.splitlines())


@functools.cache
def _hash(path: Path, *version: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _content(path: Path) -> str:
    if not path.is_file():
        return "absent"
    status = path.stat()
    return _hash(path, status.st_ino, status.st_size, status.st_ctime_ns)


def describe(suite: Suite) -> list[str]:
    """A line for each input."""
    scripts = _scripts(suite.file) if suite.file.suffix == ".bats" else set()
    text = "".join(script.read_text() for script in scripts)
    paths = (_of_bats(suite, scripts, text) if scripts
             else _of_viewer(suite) if suite.file.suffix == ".js" else _of_unit(suite))
    files = {file for path in (suite.file, *paths) for file in _files(path)}
    lines = {f"{file.relative_to(CHECKOUT)} {_content(file)}" for file in files}
    lines.update(f"{name}={os.environ[name]}" for name in SETTINGS
                 if name in os.environ and (not scripts or _mentions(text, name)))
    lines.update(_machine(suite.kernel, text) if suite.kernel else [os.uname().release])
    return sorted(lines)


def digest(suite: Suite) -> str:
    return hashlib.sha256("\n".join([suite.name, *describe(suite)]).encode()).hexdigest()
