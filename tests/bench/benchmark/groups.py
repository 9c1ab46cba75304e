# SPDX-License-Identifier: GPL-2.0-only
"""What is measured, and the targets. Each group of rows can run alone."""

from collections.abc import Callable, Iterator

from . import BenchError, memory, stacks, switches
from .collectors import Collector, Floor, Perf, Runsa, lean_perf, lean_runsa
from .meter import PERIOD, SHORT_SAMPLES, Jobs, Meter
from .table import Row

TIMER_PERIOD = 100_003  # nanoseconds: the same rate as the cycles'
MEMORY_SAMPLES = 10_000
MEMORY_FACTOR = 10
SHORT_EXECS, LONG_EXECS = 100, 600
MEGABYTE = 1e6


def _pmu(meter: Meter) -> Iterator[Row]:
    runsa = lean_runsa("pmu", "cycles", PERIOD)
    ours, perf = meter.per_sample(runsa), meter.per_sample(lean_perf("cycles", PERIOD))
    yield Row("instructions inside the NMI", ours.nmi_instructions, perf.nmi_instructions, 0.45)
    yield Row("instructions on the whole machine", ours.instructions, perf.instructions, 0.6)
    yield Row("PMU register accesses", ours.nmi_msr_accesses, perf.nmi_msr_accesses,
              maximum=3, decimals=2)
    yield Row("bytes stored", ours.bytes, perf.bytes, maximum=16, decimals=1)
    yield Row("copied files, once for each result (MB)",
              meter.long_run(runsa).copied_bytes / MEGABYTE, decimals=1)
    floor = meter.per_sample(Floor("nmi", PERIOD))
    yield Row("the floor: inside the NMI", floor.nmi_instructions, perf.nmi_instructions)
    yield Row("the floor: whole machine", floor.instructions, perf.instructions)


def _memory(meter: Meter) -> Iterator[Row]:
    runsa = lean_runsa("pmu", "cycles", PERIOD, "-g")
    meter.warm(runsa, meter.chain(0))
    few = memory.peak(meter.guest, runsa, meter.chain(MEMORY_SAMPLES))
    many = memory.peak(meter.guest, runsa, meter.chain(few.samples * MEMORY_FACTOR))
    if many.samples < few.samples * MEMORY_FACTOR:
        raise BenchError(f"the long run has {many.samples} samples to the short's {few.samples}")
    for peak in few, many:
        yield Row(f"with {peak.samples:,} samples (MB)", peak.bytes / MEGABYTE,
                  maximum=64, decimals=1)
    yield Row("the second over the first", many.bytes / few.bytes, maximum=1.05, decimals=2)


def _above_floor(meter: Meter, *collectors: Collector) -> Iterator[Row]:
    ours, theirs, least = (meter.per_sample(each).instructions for each in collectors)
    yield Row("instructions on the whole machine", ours, theirs)
    yield Row("the floor: an empty callback", least, theirs)
    yield Row("instructions above the floor", ours - least, theirs - least, 0.8)


def _shared(meter: Meter) -> Iterator[Row]:
    return _above_floor(meter, lean_runsa("shared", "cycles", PERIOD),
                        lean_perf("cycles", PERIOD), Floor("overflow", PERIOD))


def _timer(meter: Meter) -> Iterator[Row]:
    return _above_floor(meter, lean_runsa("timer", "cpu-clock", TIMER_PERIOD),
                        lean_perf("cpu-clock", TIMER_PERIOD), Floor("timer", TIMER_PERIOD))


def _exec(meter: Meter) -> Iterator[Row]:
    # The chain outlasts the collector's start-up. At random addresses, the emulator would
    # translate each program anew every time.
    jobs = Jobs("execs 5", *(f"sh -ec '{meter.chain(SHORT_SAMPLES)}; setarch -R execs {count}'"
                             for count in (SHORT_EXECS, LONG_EXECS)))
    runsa, count = Runsa(""), LONG_EXECS - SHORT_EXECS
    meter.warm(runsa, jobs.target)
    event, = runsa.summary(meter.guest)["events"]
    ours = meter.added(runsa, jobs) / count
    perf = meter.added(Perf(f"-e {event['name']} -c {event['period']}"), jobs) / count
    yield Row("instructions added", ours.instructions, perf.instructions, 1)
    lean = meter.added(lean_perf(event["name"], event["period"]), jobs) / count
    yield Row("the same, if perf only collects", ours.instructions, lean.instructions)
    yield Row("bytes stored", ours.bytes, perf.bytes)


GROUPS: dict[str, tuple[str, Callable[[Meter], Iterator[Row]]]] = {
    "pmu": ("pmu sampler, per sample", _pmu),
    "stacks": ("20 frames, against perf -g with frame pointers", stacks.chain),
    "redis": ("Redis, against perf --call-graph dwarf", stacks.redis),
    "worst": ("the worst case of a stack, per sample", stacks.worst),
    "switches": ("waits with stacks, per context switch", switches.rally),
    "memory": ("collector's peak memory, rings aside", _memory),
    "shared": ("shared sampler, per sample", _shared),
    "timer": ("timer sampler, per sample", _timer),
    "exec": ("exec-heavy job with default settings, per exec", _exec),
}
