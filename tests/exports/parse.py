#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""parse.py FORMAT FILE: an export's stacks as sorted folded lines, without their processes.

Each parser follows its format's specification and shares nothing with runsa. pprof is read by Go's
own tool.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Stacks = Iterator[tuple[list[str], int]]


def load_json(path: Path) -> Any:
    return json.loads(path.read_text("ascii"), parse_float=Decimal)


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def folded(path: Path) -> Stacks:
    for line in lines_of(path.read_text("utf-8")):
        stack, weight = line.rsplit(" ", 1)
        yield stack.split(";")[1:], int(weight)


def pprof(path: Path) -> Stacks:
    command = ["go", "tool", "pprof", "-traces", "-unit=nanoseconds", str(path)]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    for trace in re.split(r"^-+\+-+\n", text, flags=re.M)[1:-1]:
        first, *rest = (line for line in lines_of(trace) if not re.match(r" *\w+:  ", line))
        weight, leaf = first.lstrip().split("   ", 1)
        names = [leaf, *(line[13:] for line in rest)]
        yield [name.removesuffix(" (inline)") for name in names[::-1]], int(weight.rstrip("ns"))


def flamegraph(path: Path) -> Stacks:
    boxes = [
        (int(box.attrib["data-start"]), int(box.attrib["data-level"]),
         int(box.attrib["data-weight"]), box.findtext("{*}text", ""))
        for box in ElementTree.parse(path).iterfind(".//{*}svg[@class='box']")
    ]
    names: list[str] = []
    for _, level, weight, name in sorted(boxes):
        assert level <= len(names)
        names[level:] = [name]
        if level > 1:
            yield names[2:], weight
        if level > 2:
            yield names[2:-1], -weight


def firefox(path: Path) -> Stacks:
    profile = load_json(path)
    strings = profile["shared"]["stringArray"]
    for thread in profile["threads"]:
        for table in thread.values():
            if isinstance(table, dict):
                assert all(len(c) == table["length"] for c in table.values() if type(c) is list)
        samples, stacks = thread["samples"], thread["stackTable"]
        assert samples["time"] == sorted(samples["time"])
        for stack, weight in zip(samples["stack"], samples["weight"]):
            names = []
            while stack is not None:
                function = thread["frameTable"]["func"][stacks["frame"][stack]]
                names.append(strings[thread["funcTable"]["name"][function]])
                assert (stacks["prefix"][stack] or 0) <= stack
                stack = stacks["prefix"][stack]
            yield names[::-1], int(weight * 1000000)


def speedscope(path: Path) -> Stacks:
    document = load_json(path)
    for profile in document["profiles"]:
        assert sum(profile["weights"]) == profile["endValue"]
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            yield [document["shared"]["frames"][frame]["name"] for frame in stack], weight


def perf_script(path: Path) -> Stacks:
    text = re.sub(r"^#.*\n", "", path.read_text("utf-8"), flags=re.M)
    last_time = Decimal(0)
    for record in text.split("\n\n")[:-1]:
        head, *frames = record.split("\n")
        [(time, weight)] = re.findall(r"^\S+ \d+/\d+ \[\d+\] (\d+\.\d{6}): +(\d+) \S+:$", head)
        assert Decimal(time) >= last_time
        last_time = Decimal(time)
        names = [re.findall(r"^\t *[0-9a-f]+ (.+) \([^ ()]+\)$", frame)[0] for frame in frames]
        yield names[::-1], int(weight)


def chrome_trace(path: Path) -> Stacks:
    tracks: dict[int, list[tuple[str, int]]] = {}
    events = (event for event in load_json(path)["traceEvents"] if event["cat"] == "stack")
    for event in sorted(events, key=lambda event: (event["ts"], -event["dur"])):
        around = tracks.setdefault(event["tid"], [])
        while around and around[-1][1] <= event["ts"]:
            around.pop()
        names = [name for name, _ in around]
        if around:
            assert event["ts"] + event["dur"] <= around[-1][1]
            yield names, -event["args"]["weight"]
        yield [*names, event["name"]], event["args"]["weight"]
        around.append((event["name"], event["ts"] + event["dur"]))


def totals_of(format: str, path: Path) -> list[tuple[str, int]]:
    parsers: list[Callable[[Path], Stacks]] = [
        folded, pprof, flamegraph, firefox, speedscope, perf_script, chrome_trace,
    ]
    [parse] = (parser for parser in parsers if parser.__name__ == format.replace("-", "_"))
    totals: Counter[str] = Counter()
    for names, weight in parse(path):
        totals[";".join(name.replace(";", ":") for name in names)] += weight
    return sorted((stack, weight) for stack, weight in totals.items() if weight)


def main(format: str, path: str) -> None:
    for stack, weight in totals_of(format, Path(path)):
        sys.stdout.buffer.write(f"{stack} {weight}\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
