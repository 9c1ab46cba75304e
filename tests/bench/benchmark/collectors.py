# SPDX-License-Identifier: GPL-2.0-only
"""The things that take samples: how each is run around a job, and how its counts are checked."""

import json
import re
from dataclasses import dataclass
from typing import Any, Protocol

from . import BenchError
from .guest import Guest

OUTPUT = "output"  # in the guest; it is deleted before each run


@dataclass(frozen=True)
class Harvest:
    samples: int = 0
    bytes: int = 0
    copied_bytes: int = 0  # of the files that name the code
    throttled: int = 0


class Collector(Protocol):
    def around(self, job: str) -> str:
        """The script that runs the job while collecting."""

    def harvest(self, guest: Guest) -> Harvest:
        """What the last run stored. Raise if it lost anything."""


@dataclass(frozen=True)
class Nobody:
    def around(self, job: str) -> str:
        return job

    def harvest(self, guest: Guest) -> Harvest:
        return Harvest()


@dataclass(frozen=True)
class Floor:
    kind: str
    period: int

    def around(self, job: str) -> str:
        script = f"""insmod floor.ko kind={self.kind} period={self.period}
                     {job}
                     cat /sys/module/floor/parameters/samples >{OUTPUT}
                     rmmod floor"""
        if self.kind != "nmi":
            return script
        return f"sysctl -q kernel.nmi_watchdog=0\n{script}\nsysctl -q kernel.nmi_watchdog=1"

    def harvest(self, guest: Guest) -> Harvest:
        return Harvest(int(guest.run(f"cat {OUTPUT}")))


@dataclass(frozen=True)
class Perf:
    options: str

    def around(self, job: str) -> str:
        return f"perf record -q -a {self.options} -o {OUTPUT} -- {job}"

    def harvest(self, guest: Guest) -> Harvest:
        text = guest.run(f"perf report --stats -i {OUTPUT}")
        counts = {name: int(count) for name, count
                  in reversed(re.findall(r"(\w+) events: +(\d+)", text))}  # totals come first
        if "SAMPLE" not in counts or any(map(counts.get, ("LOST", "LOST_SAMPLES", "THROTTLE"))):
            raise BenchError(f"perf record {self.options} lost samples or was throttled:\n{text}")
        return Harvest(counts["SAMPLE"], guest.size(OUTPUT))


@dataclass(frozen=True)
class Runsa:
    options: str

    def around(self, job: str) -> str:
        return f"runsa -analyze-system {self.options} -r {OUTPUT} -- {job}"

    def summary(self, guest: Guest) -> Any:
        return json.loads(guest.run(f"runsa -quiet -report summary -format json -r {OUTPUT}"))

    def harvest(self, guest: Guest) -> Harvest:
        summary = self.summary(guest)
        faults = {"lost": summary["samples"]["lost"],
                  "sideband lost": summary["sideband_lost"], "incomplete": not summary["complete"],
                  "job failed": summary["end_reason"] != "the command ended"}
        if any(faults.values()):
            raise BenchError(f"runsa {self.options} gave no sound result: {faults}")
        copied = guest.size(f"{OUTPUT}/files")
        return Harvest(summary["samples"]["stored"], guest.size(OUTPUT) - copied, copied,
                       summary["throttled"])


def lean_runsa(sampler: str, event: str, period: int, stacks: str = "-no-stacks") -> Runsa:
    return Runsa(f"-sampler {sampler} -e {event}:sa={period} {stacks} -finalization-mode none")


def lean_perf(event: str, period: int, stacks: str = "") -> Perf:
    """Without build ids perf too only collects, and does not read its samples back at the end."""
    return Perf(f"-e {event} -c {period} {stacks} --no-buildid --no-buildid-cache --no-bpf-event")
