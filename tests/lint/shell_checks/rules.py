# SPDX-License-Identifier: GPL-2.0-only
"""The ways in which a check passes whatever happens, under `bash -e -o pipefail`.

Scripts in quotes that a test sends to a guest are judged as its own code is.
"""

import enum
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .syntax import LIBRARY, Node, ParseError, children, joins, parse, substituted, text, words

# Functions whose last argument is a script for a guest.
TAKES_SCRIPT = re.compile(r"guest|\w+_guest|with(out)?_module|with_orders|dies_of")
JUMPS = {"return", "continue", "break", "exit"}

ADVICE = {
    "and": "bash -e ignores a failure on the left of &&: write two statements",
    "not": "bash -e ignores the status of `! COMMAND`: add `|| false`, or use `run !`",
    "not-pipe": "`! A | B` also holds when A fails: keep A's output, and then test it",
    "condition": "bash -e is off on the left of || and &&: only the last statement here counts",
    "early-reader": "this reader can leave early, and then SIGPIPE fails the pipeline by chance",
    "empty": "this also holds when the command fails and prints nothing: "
             "use `prints_nothing`, or assign its output first",
    "loop": "this loop checks nothing if the command fails or prints nothing: assign its output, "
            "and test that it is not empty",
    "run": "nothing looks at what `run` found: give it a status, as in `run -0`",
    "all": "jq's `all` holds for no rows: use `every`",
    "jq": "`jq -e` succeeds when it has no input: use `is_true`",
}


class Status(enum.Enum):
    """What becomes of a statement's exit status."""
    ERREXIT = enum.auto()  # only bash -e sees it
    RETURNED = enum.auto()  # it is that of a function, a script or a subshell
    TESTED = enum.auto()  # it decides a branch


class Script:
    """The findings in one file, or in one quoted script that begins on `first_line`."""

    def __init__(self, source: str, dialect: str, first_line: int = 1) -> None:
        self.first_line = first_line
        self.findings: list[tuple[int, str]] = []
        try:
            self.sequence(parse(source, dialect).get("Stmts", []), Status.RETURNED)
        except ParseError as error:
            self.findings.append((first_line, f"this script cannot be parsed: {error}"))

    def line(self, node: Node) -> int:
        return self.first_line + int(node["Pos"]["Line"]) - 1

    def report(self, node: Node, rule: str, lines_down: int = 0) -> None:
        self.findings.append((self.line(node) + lines_down, f"{ADVICE[rule]} [{rule}]"))

    def sequence(self, statements: list[Node], last: Status) -> None:
        for statement, following in zip(statements, statements[1:] + [{}]):
            self.statement(statement, Status.ERREXIT if following else last)
            if is_bare_run(statement) and not reads_run(following):
                self.report(statement, "run")

    def statement(self, statement: Node, status: Status) -> None:
        command = statement.get("Cmd", {})
        if statement.get("Background"):
            status = Status.RETURNED
        if statement.get("Negated"):
            if status is Status.ERREXIT:
                self.report(statement, "not")
            if joins(command, "|", "|&"):
                self.report(statement, "not-pipe")
        for redirection in statement.get("Redirs", []):
            self.descend(redirection)
        if command.get("Type") == "BinaryCmd":
            self.binary(command, status)
        elif command.get("Type") == "CallExpr":
            self.call(statement, status)
        else:
            self.compound(command, status)

    def binary(self, command: Node, status: Status) -> None:
        left, right = command["X"], command["Y"]
        if joins(command, "|", "|&"):
            if leaves_early(words(right)):
                self.report(right, "early-reader")
            self.statement(left, Status.RETURNED)
            self.statement(right, Status.TESTED if status is Status.TESTED else Status.RETURNED)
            return
        if joins(command, "&&") and status is Status.ERREXIT and not JUMPS & set(words(right)[:1]):
            self.report(command, "and")
        if len(left.get("Cmd", {}).get("Stmts", [])) > 1:
            self.report(left, "condition")
        self.statement(left, Status.TESTED)
        self.statement(right, status)

    def compound(self, command: Node, status: Status) -> None:
        kind = command.get("Type")
        if kind in ("FuncDecl", "TestDecl"):
            self.statement(command["Body"], Status.RETURNED)
        elif kind == "Block":
            self.sequence(command.get("Stmts", []), status)
        elif kind in ("Subshell", "CmdSubst", "ProcSubst"):
            self.sequence(command.get("Stmts", []), Status.RETURNED)
        elif kind == "CaseClause":
            for item in command.get("Items", []):
                self.sequence(item.get("Stmts", []), status)
        elif kind == "IfClause":
            while command:
                self.sequence(command.get("Cond", []), Status.TESTED)
                self.sequence(command.get("Then", []), status)
                command = command.get("Else", {})
        elif kind in ("ForClause", "WhileClause"):
            self.loop(command)
        else:
            self.descend(command)

    def loop(self, command: Node) -> None:
        """Only the last round's status is the loop's, so that of the body is never safe."""
        items = command.get("Loop", {}).get("Items", [])
        if items and all(map(may_be_empty, items)):
            self.report(command, "loop")
        self.descend(command.get("Loop", {}))
        self.sequence(command.get("Cond", []), Status.TESTED)
        self.sequence(command.get("Do", []), Status.ERREXIT)

    def call(self, statement: Node, status: Status) -> None:
        command, said = statement["Cmd"], words(statement)
        arguments = command.get("Args", [])
        if said[:1] == ["["] and status is not Status.TESTED and holds_for_nothing(arguments):
            self.report(statement, "empty")
        if said[:1] in (["diff"], ["cmp"]) and all(map(substituted, arguments[-2:])):
            self.report(statement, "empty")
        if said[:1] == ["jq"] and any(re.fullmatch(r"-[a-zA-Z]*e[a-zA-Z]*", it) for it in said):
            if not any(re.fullmatch(r"-[a-zA-Z]*[ns][a-zA-Z]*", it) for it in said):
                self.report(statement, "jq")
        if len(said) > 1 and TAKES_SCRIPT.fullmatch(program(said)):
            self.quoted_script(arguments[-1])
        for assignment in command.get("Assigns", []):
            if "Value" in assignment and LIBRARY.fullmatch(assignment["Name"]["Value"]):
                self.quoted_script(assignment["Value"])
        self.descend(command)

    def quoted_script(self, word: Node) -> None:
        self.findings += Script(text(word), "bash", self.line(word)).findings

    def descend(self, node: Node) -> None:
        """Looks for jq programs and for commands inside words."""
        if node.get("Type") in ("SglQuoted", "Lit"):
            value = node.get("Value", "")
            for found in re.finditer(r"(?<![\w$.-])all\(|\| *all\b(?!\()", value):
                self.report(node, "all", value.count("\n", 0, found.start()))
        for child in children(node):
            if child.get("Type") in ("CmdSubst", "ProcSubst"):
                self.compound(child, Status.RETURNED)
            else:
                self.descend(child)


def program(said: list[str]) -> str:
    """What a simple command calls, with bats's `run` and its options passed over."""
    return next((word for word in said if word not in ("run", "!") and word[:1] != "-"), "")


def leaves_early(said: list[str]) -> bool:
    if said[:1] == ["grep"]:
        return any(re.fullmatch(r"-[a-zA-Z]*[qm]\w*", word) for word in said)
    return said[:1] == ["head"]


def may_be_empty(item: Node) -> bool:
    """Whether a loop's item is a command's output. `|| true` says that none is fine."""
    source = substituted(item)
    return bool(source) and words(source)[:1] != ["seq"] and not joins(source["Cmd"], "||")


def holds_for_nothing(arguments: list[Node]) -> bool:
    """Whether `[ ... ]` is true if each command that it substitutes prints nothing."""
    inner = arguments[1:-1]
    if not any(map(substituted, inner)):
        return False
    said = ["" if substituted(word) else text(word) for word in inner]
    if len(said) == 3 and said[1] == "!=":
        return said[0] != said[2]
    return said in (["-z", ""], ["", "=", ""], ["", "==", ""])


def is_bare_run(statement: Node) -> bool:
    said = words(statement)
    return said[:1] == ["run"] and not any(re.fullmatch(r"!|-\d+", word) for word in said[1:3])


def reads_run(node: Node) -> bool:
    """Whether a statement uses what `run` has left in its variables, or calls a helper that may."""
    if node.get("Param", {}).get("Value") in ("status", "output", "lines", "stderr"):
        return True
    return words(node)[:1] in (["fails"], ["says"]) or any(map(reads_run, children(node)))


def findings_in(path: str) -> list[str]:
    script = Script(Path(path).read_text(), "bats" if path.endswith(".bats") else "bash")
    return [f"{path}:{line}: {message}" for line, message in sorted(set(script.findings))]


def main(paths: list[str]) -> int:
    with ThreadPoolExecutor() as pool:
        findings = [finding for found in pool.map(findings_in, paths) for finding in found]
    for finding in findings:
        print(finding)
    return 1 if findings else 0
