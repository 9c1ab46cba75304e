# SPDX-License-Identifier: GPL-2.0-only
"""The command line, and what it prints."""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import CHECKOUT, HERE, Failure, output_of, scores, sides
from .scores import Score
from .sides import SIDES, Setting

HEADINGS = ("with the driver", "`driverless`", "`perf record -g`", "`--call-graph dwarf`")


def _arguments(titles: dict[str, str]) -> Namespace:
    build = CHECKOUT / "build"
    parser = ArgumentParser(description="Whole stacks on real programs: "
                            "see docs/internals/testing.md.")
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help=f"by default all: {', '.join(titles)}")
    add("-s", "--side", action="append", choices=SIDES, help="by default all; can be repeated")
    add("--table", action="store_true", help="measure nothing, and judge the figures that are kept")
    add("--ends", action="store_true", help="show where stacks end, also if nothing misses")
    add("--runsa", type=Path, default=build / "runsa", metavar="FILE")
    add("--conda", type=Path, default=build / "stacks/conda",
        metavar="DIR", help="the programs from conda-forge")
    add("--inputs", type=Path, default=build / "stacks/inputs", metavar="DIR")
    add("--results", type=Path, default=build / "stacks/results", metavar="DIR")
    given = parser.parse_args()
    if unknown := set(given.jobs) - set(titles):
        parser.error(f"no such job: {', '.join(unknown)}")
    if not given.table and os.geteuid():
        parser.error("measuring needs root")
    given.jobs, given.side = given.jobs or list(titles), given.side or SIDES
    return given


def _measure(setting: Setting, job: str, side: str) -> None:
    folder = sides.empty(setting.results / job / side)
    try:
        sides.prepare(setting, job)
        score = scores.judge(job, side, sides.measure(setting, job, side, folder))
    except Failure as failure:
        print(f"{job}, {side}: {failure}", file=sys.stderr)
        return
    score.save(folder)
    print(f"{job}, {side}: {score.percent:.1f}% of {score.samples}", file=sys.stderr)


def _measure_all(given: Namespace) -> None:
    """Under sudo, the test machine's cache is still the user's, and so is what this leaves."""
    user = os.environ.get("SUDO_USER", "")
    os.environ.setdefault("XDG_CACHE_HOME", os.path.expanduser(f"~{user}/.cache"))
    setting = Setting(*(path.resolve() for path in
                        (given.runsa, given.conda, given.inputs, given.results)))
    try:
        for job in given.jobs:
            for side in given.side:
                _measure(setting, job, side)
    finally:
        if user:
            subprocess.call(["chown", "-R", f"{user}:", setting.inputs, setting.results])


def _print_table(titles: dict[str, str], kept: dict[str, dict[str, Score]]) -> None:
    print("| Job | Program |", " | ".join(HEADINGS), "|\n|---|---|" + "--:|" * len(SIDES))
    for job, row in kept.items():
        cells = [f"{row[side].percent:.1f}%" if side in row else "" for side in SIDES]
        print(f"| `{job}` | {titles[job]} |", " | ".join(cells), "|")


def _passes(folder: Path, row: dict[str, Score], always_explain: bool) -> bool:
    """Prints why not."""
    job, side = folder.parts[-2:]
    if side not in row:
        print(f"\n{job}, {side}: not measured")
        return False
    misses = scores.misses(side, row) if side in scores.TARGETS else []
    if misses or always_explain:
        print(f"\n{job}, {side}: {', '.join(misses) or 'passes'}; see {folder}")
        for end, count in row[side].ends[:scores.ENDS_SHOWN]:
            print(f"  {100 * count / row[side].samples:5.1f}%  {end}")
    return not misses


def main() -> int:
    titles = dict(line.split(" ", 1) for line in output_of(HERE / "job", "list").splitlines())
    given = _arguments(titles)
    if not given.table:
        _measure_all(given)
    kept = {job: {side: score for side in SIDES
                  if (score := Score.load(given.results / job / side))} for job in given.jobs}
    _print_table(titles, kept)
    passed = [_passes(given.results / job / side, kept[job], given.ends)
              for job in given.jobs for side in given.side]
    print(f"\n{sum(passed)} passed, {passed.count(False)} failed")
    return 0 if all(passed) else 1
