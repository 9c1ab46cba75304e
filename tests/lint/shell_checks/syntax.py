# SPDX-License-Identifier: GPL-2.0-only
"""Shell code as shfmt's syntax tree, and the text that a word of it stands for."""

import functools
import json
import re
import subprocess
from typing import Any, Iterator

Node = dict[str, Any]

# Stands for an expansion, whose value is not known before the test runs.
UNKNOWN = "_unknown_"
# A variable of this name holds whole functions for a guest's script, and stands for no text.
LIBRARY = re.compile(r"\w+_LIBRARY")


class ParseError(Exception):
    pass


def parse(source: str, dialect: str) -> Node:
    done = subprocess.run(["shfmt", "-ln", dialect, "--to-json"], input=source, text=True,
                          capture_output=True, check=False)
    if done.returncode:
        raise ParseError(done.stderr.strip())
    tree: Node = json.loads(done.stdout)
    return tree


@functools.cache
def operator(spelling: str) -> object:
    """How this version of shfmt numbers &&, || or |."""
    return parse(f"a {spelling} b", "bash")["Stmts"][0]["Cmd"]["Op"]


def joins(command: Node, *spellings: str) -> bool:
    return command.get("Type") == "BinaryCmd" and command["Op"] in map(operator, spellings)


def children(node: Node) -> Iterator[Node]:
    for value in node.values():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, dict) and "Offset" not in child:
                yield child


def text(word: Node, quoted: bool = False) -> str:
    """The word without its quotes. It keeps its line breaks, so that lines can be counted."""
    pieces = []
    line = None
    for part in word.get("Parts", []):
        if line is not None:
            pieces.append("\\\n" * (part["Pos"]["Line"] - line))
        line = part["End"]["Line"]
        value = part.get("Value", "")
        if part["Type"] == "SglQuoted":
            pieces.append(value)
        elif part["Type"] == "DblQuoted":
            pieces.append(text(part, quoted=True))
        elif part["Type"] == "Lit":
            pieces.append(re.sub(r'\\([$`"\\])' if quoted else r"\\(.)", r"\1", value))
        elif not LIBRARY.fullmatch(part.get("Param", {}).get("Value", "")):
            pieces.append(UNKNOWN)
    return "".join(pieces)


def words(statement: Node) -> list[str]:
    """Those of a simple command, and none for any other statement."""
    command = statement.get("Cmd", {})
    if command.get("Type") != "CallExpr":
        return []
    return [text(word) for word in command.get("Args", [])]


def substituted(word: Node) -> Node:
    """The last statement of a word that is one $(...) or <(...) and no more; otherwise nothing."""
    parts = word.get("Parts", [])
    if len(parts) != 1:
        return {}
    last: Node = parts[0]["Stmts"][-1] if parts[0].get("Stmts") else substituted(parts[0])
    return last
