# SPDX-License-Identifier: GPL-2.0-only
"""The method: what a collector adds between a short and a long run of the whole command."""

import json
import sys
from dataclasses import dataclass, fields
from itertools import product

from . import BenchError
from .collectors import OUTPUT, Collector, Nobody
from .guest import Guest

PERIOD = 200_003  # cycles
CYCLES_PER_INSTRUCTION = 2
MIN_SAMPLES = 30_000  # between the runs; start-up varies by some 2 million instructions
SHORT_SAMPLES = 6_000  # outlasts the copying of files that runsa starts with
MARGIN = 1.03
CALIBRATION_ROUNDS = 500
MAX_MISMATCH = 150_000  # bytes of copied files, which cost about 10 instructions each
BYTES_PER_THROTTLED = 700  # what a sample of start-up costs, in those terms
MAX_THROTTLED = 0.01  # of the samples between the runs
MAX_ATTEMPTS = 9
ATTEMPTS_PER_LONG = 3  # the others are short runs, which are cheaper


@dataclass(frozen=True)
class Cost:
    instructions: float
    nmi_instructions: float
    nmi_msr_accesses: float
    samples: float
    bytes: float
    copied_bytes: float
    throttled: float

    def _values(self) -> list[float]:
        return [getattr(self, field.name) for field in fields(self)]

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(*(ours - theirs for ours, theirs in zip(self._values(), other._values())))

    def __truediv__(self, divisor: float) -> "Cost":
        return Cost(*(value / divisor for value in self._values()))


Pair = tuple[Cost, Cost]  # a short run and a long one


def _mismatch(pair: Pair) -> float:
    difference = pair[1] - pair[0]
    return abs(difference.copied_bytes) + abs(difference.throttled) * BYTES_PER_THROTTLED


@dataclass(frozen=True)
class Jobs:
    target: str  # fills the page cache with what the others need
    short: str
    long: str


class Meter:
    """Measures in one boot, and shares runs between the rows that need them."""

    def __init__(self, guest: Guest, samples: int, verbose: bool) -> None:
        self.guest = guest
        self._verbose = verbose
        self._pairs: dict[tuple[Collector, Jobs], Pair] = {}
        self._samples = samples

    def _rounds(self, program: str, samples: float) -> str:
        """The command that runs a program, which takes a count of rounds, for that many periods."""
        jobs = Jobs(f"{program} 1", f"{program} 1", f"{program} {1 + CALIBRATION_ROUNDS}")
        each = self._growth(Nobody(), jobs).instructions / CALIBRATION_ROUNDS
        return f"{program} {max(1, round(samples * PERIOD / CYCLES_PER_INSTRUCTION / each))}"

    def chain(self, samples: float) -> str:
        return self._rounds("chain", samples)

    def jobs(self, program: str) -> Jobs:
        lengths = 0, SHORT_SAMPLES, SHORT_SAMPLES + self._samples * MARGIN
        return Jobs(*(self._rounds(program, samples) for samples in lengths))

    def warm(self, collector: Collector, job: str) -> None:
        self.guest.run(f"rm -rf {OUTPUT}\n{collector.around(job)}")

    def _measure(self, collector: Collector, job: str) -> Cost:
        """Count the whole machine, from before the command starts until it has ended."""
        # Without the sync, the disk writes of earlier runs would fall into this one.
        output = self.guest.run(f"""rm -rf {OUTPUT}; sync
                                    exec 3>&2; trap 'cat log >&3' ERR
                                    before=$(pmu_stats)
                                    {{ {collector.around(job)}; }} >log 2>&1 </dev/null
                                    after=$(pmu_stats)
                                    echo "[$before, $after]" """)
        before, after = json.loads(output)
        instructions, in_nmi, accesses = (
            after[key] - before[key]
            for key in ("instructions", "nmi_instructions", "nmi_msr_accesses"))
        harvest = collector.harvest(self.guest)
        cost = Cost(instructions, in_nmi, accesses,
                    harvest.samples, harvest.bytes, harvest.copied_bytes, harvest.throttled)
        if self._verbose:
            print(f"{collector}, {job}: {cost}", file=sys.stderr)
        return cost

    def _matched_runs(self, collector: Collector, jobs: Jobs) -> Pair:
        """
        runsa copies a file once a sample has fallen in it, which for some is a matter of chance.
        Start-up cancels only between runs that copied, and were throttled, about as much.
        """
        self.warm(collector, jobs.target)
        shorts, longs = [self._measure(collector, jobs.short)], []
        for attempt in range(MAX_ATTEMPTS):
            if attempt % ATTEMPTS_PER_LONG:
                shorts.append(self._measure(collector, jobs.short))
            else:
                longs.append(self._measure(collector, jobs.long))
            pair = min(product(shorts, longs), key=_mismatch)
            if _mismatch(pair) <= MAX_MISMATCH:
                return pair
        print(f"bench: the next figures are rough: the closest two runs differ by "
              f"{_mismatch(pair):,} bytes of copied files, or their worth", file=sys.stderr)
        return pair

    def _runs(self, collector: Collector, jobs: Jobs) -> Pair:
        if (collector, jobs) not in self._pairs:
            self._pairs[collector, jobs] = self._matched_runs(collector, jobs)
        return self._pairs[collector, jobs]

    def _growth(self, collector: Collector, jobs: Jobs) -> Cost:
        short, long = self._runs(collector, jobs)
        return long - short

    def added(self, collector: Collector, jobs: Jobs) -> Cost:
        """How much more the long job costs than the short, beyond what it does unprofiled."""
        return self._growth(collector, jobs) - self._growth(Nobody(), jobs)

    def per_sample(self, collector: Collector, program: str = "chain") -> Cost:
        added = self.added(collector, self.jobs(program))
        if added.samples < MIN_SAMPLES:
            raise BenchError(f"the runs of {collector} differ by only {added.samples} samples")
        if abs(added.throttled) > MAX_THROTTLED * added.samples:
            raise BenchError(f"{collector} was throttled beyond its start-up: {added.throttled} "
                             f"times more in the long run, for {added.samples} samples")
        return added / added.samples

    def long_run(self, collector: Collector) -> Cost:
        return self._runs(collector, self.jobs("chain"))[1]
