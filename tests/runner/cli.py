# SPDX-License-Identifier: GPL-2.0-only
"""The command line, the order of the suites, and the count."""

import math
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor, as_completed

from . import RunnerError, inputs
from .execution import Executor, Result
from .history import History
from .suite import Suite, named

USAGE_ERROR = 2


def _arguments() -> Namespace:
    parser = ArgumentParser(prog="tests/run", description="Run suites of tests that are already "
                            "built, side by side, and count them: "
                            "see docs/internals/testing.md.")
    add = parser.add_argument
    add("suites", nargs="+", metavar="SUITE", help="unit/NAME, viewer/NAME, FOLDER/NAME for "
        "tests/FOLDER/NAME.bats, or KERNEL/PMU/NAME[/SAMPLER] for tests/guest/NAME.bats")
    add("--resume", action="store_true",
        help="do not run a suite that last passed here with the same inputs")
    add("--jobs", type=int, metavar="N", help="suites at a time; default: $JOBS, or %(default)s",
        default=os.environ.get("JOBS") or (len(os.sched_getaffinity(0)) + 3) // 2)
    add("--time-limit", type=float, metavar="SECONDS", help="for each suite, in place of its own")
    add("--inputs", action="store_true", help="only list what each suite's pass depends on")
    given = parser.parse_args()
    if given.jobs < 1 or given.time_limit is not None and given.time_limit <= 0:
        parser.error("--jobs and --time-limit must be positive")
    return given


def _expected_seconds(suite: Suite) -> float:
    """One that has never run may be the longest."""
    last = History(suite.name).last()
    return last.seconds if last else math.inf


def _run(suites: list[Suite], given: Namespace) -> dict[str, Result]:
    executor, results = Executor(given.resume, given.time_limit), {}
    pool = ThreadPoolExecutor(given.jobs)
    try:
        names = {pool.submit(executor.run, suite): suite.name
                 for suite in sorted(suites, key=_expected_seconds, reverse=True)}
        for future in as_completed(names):
            results[names[future]] = future.result()
            print(future.result().report, flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        executor.stop()
        pool.shutdown()
    return results


def _count(results: dict[str, Result]) -> int:
    failures = [f"{name}: {line}" for name, result in results.items()
                for line in result.verdict.failures]
    for failure in failures:
        print(failure)
    if remembered := sum(result.remembered for result in results.values()):
        print(f"{remembered} of {len(results)} suites passed earlier with the same inputs")
    passed = sum(result.verdict.passed for result in results.values())
    print(f"{passed} passed, {len(failures)} failed")
    return 1 if failures else 0


def main() -> int:
    given = _arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, every exit status would read as 0
    try:
        suites = [named(name) for name in dict.fromkeys(given.suites)]
        if not given.inputs:
            return _count(_run(suites, given))
        for suite in suites:
            print(*(f"{suite.name}: {line}" for line in inputs.describe(suite)), sep="\n")
        return 0
    except RunnerError as error:
        print(f"tests/run: {error}", file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
