# SPDX-License-Identifier: GPL-2.0-only
"""What is known of the jobs' calls, to catch a walk that reaches a root by skipping frames."""

import re
from collections.abc import Iterable

from .samples import Stack

# By the first word of a job's name: a stack with the first function has the second further out.
KNOWN_CALLERS = {
    "cgo": [("sqlite3_step", "main.round"), ("strings.ToUpper", "sqlite3_step")],
    "gofmt": [("go/parser.ParseFile", "main.processFile")],
    "rust": [("words::round", "main|thread_start")],
    "cc1plus": [("c_parse_file", "toplev::main")],
    "python": [("_PyEval_EvalFrameDefault", "Py_BytesMain"), ("deflate", "_PyEval_EvalFrame")],
    "musl": [("compare", "worker"), ("regexec", "worker"), ("vfprintf", "worker")],
    "gmp": [("__gmpn_redc_1", "ecm_factor")],
    "libjpeg": [("tjCompress2", "__libc_start_main")],
    "x264": [("x264_encoder_encode", "__libc_start_main")],
    "redis": [("processCommand", "aeMain")],
    "nginx": [("SSL_write", "ngx_process_events_and_timers")],
    "postgresql": [("exec_simple_query|PortalRun", "PostgresMain")],
}


def _rules(job: str) -> list[tuple[str, str]]:
    return KNOWN_CALLERS.get(job.partition("-")[0], [])


def _find(pattern: str, stack: Stack) -> list[int]:
    return [depth for depth, frame in enumerate(stack.user)
            if re.search(rf"(?<![\w.])(?:{pattern})", frame.name)]


def missing_call(job: str, stack: Stack) -> str:
    """Empty if the stack has all the callers that it must have."""
    for callee, caller in _rules(job):
        inner = _find(callee, stack)
        if inner and max(_find(caller, stack), default=0) <= inner[0]:
            return f"{callee} without {caller}"
    return ""


def unseen(job: str, stacks: Iterable[Stack]) -> list[str]:
    """The functions that no stack has, and whose rules therefore check nothing."""
    return [callee for callee, _ in _rules(job)
            if not any(_find(callee, stack) for stack in stacks)]
