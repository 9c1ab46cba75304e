# SPDX-License-Identifier: GPL-2.0-only
"""Counts whole stacks, and says where runsa misses its targets."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from math import sqrt
from pathlib import Path

from . import Failure, callers, roots
from .samples import Stack
from .sides import DRIVER, DRIVERLESS, PERF_OPTIONS

TARGETS = {DRIVER: 99, DRIVERLESS: 97}
STANDARD_ERRORS = 3
WRONG = "[wrongly whole"
ENDS_SHOWN = 8


@dataclass(frozen=True)
class Score:
    samples: int
    whole: int
    wrong: int
    ends: list[tuple[str, int]]  # of the other stacks, the commonest first

    @property
    def percent(self) -> float:
        return 100 * self.whole / self.samples

    def save(self, folder: Path) -> None:
        (folder / "score.json").write_text(json.dumps(asdict(self), indent=1))

    @classmethod
    def load(cls, folder: Path) -> "Score | None":
        path = folder / "score.json"
        return cls(**json.loads(path.read_text())) if path.exists() else None


def _fault(job: str, side: str, stack: Stack) -> str:
    if side in PERF_OPTIONS:
        return "" if roots.is_enough_for_perf(job, stack) else "[not at a root]"
    if stack.ending:
        return stack.ending
    reason = callers.missing_call(job, stack) if roots.is_rooted(job, stack) else "not at a root"
    return reason and f"{WRONG}: {reason}]"


def _ends(faults: list[tuple[str, Stack, int]]) -> list[tuple[str, int]]:
    """One for each reason and function, with its commonest last frame. Wrong ones come first."""
    groups: dict[tuple[str, ...], Counter[str]] = {}
    for fault, stack, count in faults:
        last = stack.user[-1] if stack.user else None
        place = str(last) if last else " ".join(["kernel", *stack.kernel[-1:]])
        key = (fault, last.path, last.name) if last else (fault, place)
        groups.setdefault(key, Counter())[f"{fault} {place}"] += count
    ends = [(places.most_common(1)[0][0], places.total()) for places in groups.values()]
    return sorted(ends, key=lambda end: (not end[0].startswith(WRONG), -end[1]))


def judge(job: str, side: str, stacks: Counter[Stack]) -> Score:
    if side not in PERF_OPTIONS and (unseen := callers.unseen(job, stacks)):
        raise Failure(f"no stack has {', '.join(unseen)}")
    faults = [(fault, stack, count) for stack, count in stacks.items()
              if (fault := _fault(job, side, stack))]
    return Score(stacks.total(), stacks.total() - sum(count for _, _, count in faults),
                 sum(count for fault, _, count in faults if fault.startswith(WRONG)),
                 _ends(faults))


def _is_behind(ours: Score, theirs: Score) -> bool:
    """By more than chance, in a test of two proportions."""
    pooled = (ours.whole + theirs.whole) / (ours.samples + theirs.samples)
    error = 100 * sqrt(pooled * (1 - pooled) * (1 / ours.samples + 1 / theirs.samples))
    return theirs.percent - ours.percent > STANDARD_ERRORS * error


def misses(side: str, scores: dict[str, Score]) -> list[str]:
    """Of one of runsa's sides, given the scores of all sides of the job."""
    ours = scores[side]
    found = [f"under {TARGETS[side]}%"] if ours.percent < TARGETS[side] else []
    found += [f"behind {other}" for other in PERF_OPTIONS
              if other in scores and _is_behind(ours, scores[other])]
    return found + ([f"{ours.wrong} wrongly called whole"] if ours.wrong else [])
