# SPDX-License-Identifier: GPL-2.0-only
"""The referee: where a whole stack begins. It knows nothing of runsa's verdict."""

from . import symbols
from .samples import Frame, Stack

ROOTS = {
    symbols.ENTRY,
    "clone", "__clone", "clone3", "__clone3", "__GI___clone", "__GI___clone3",
    "__start_context", "make_fcontext", "trampoline",  # fibers: glibc's and Boost's
    "runtime.goexit", "runtime.rt0_go", "runtime.mstart", "runtime.clone",
    "runtime.mcall",  # the scheduler, which has left its goroutine for good
}

# Beneath runtime.morestack, these give up the goroutine too.
GO_PREEMPTION = {"runtime.goschedImpl", "runtime.preemptPark"}

# musl's own frames beyond these have no unwind data, and in its shared library no names.
MUSL_STARTS, MUSL_START_FRAMES = {"main", "worker"}, 3

# libc has no frame pointers, so a chain of them ends in its call of the program.
LIBC_CALLERS = {"__libc_start_call_main", "start_thread"}
PERF_MAX_STACK = 127

# In these a thread has no user stack yet, or none any more.
WITHOUT_USER_STACK = {"do_exit", "load_elf_binary", "ret_from_fork", "ret_from_fork_asm"}


def _names(frames: tuple[Frame, ...]) -> set[str]:
    """A fiber's return address is the first byte of a function, and a caller is given as one
    byte before its return address."""
    return {symbols.name(frame.path, frame.offset + step) for frame in frames for step in (0, 1)}


def is_rooted(job: str, stack: Stack) -> bool:
    """The outermost frame is one where a thread, a goroutine or a fiber begins."""
    if not stack.user:
        return not WITHOUT_USER_STACK.isdisjoint(stack.kernel)
    if job.startswith("musl") and MUSL_STARTS & _names(stack.user[-1 - MUSL_START_FRAMES:]):
        return True
    outermost = _names(stack.user[-1:])
    if "runtime.morestack" in outermost:
        return bool(GO_PREEMPTION & _names(stack.user))
    return bool(ROOTS & outermost)


def is_enough_for_perf(job: str, stack: Stack) -> bool:
    """perf gets the benefit of each doubt: nonsense may follow the root, and the kernel's limit
    on frames is not held against it."""
    if is_rooted(job, stack) or {"do_exit", "load_elf_binary"} & set(stack.kernel):
        return True
    if len(stack.kernel) + len(stack.user) == PERF_MAX_STACK and len(set(stack.user[-8:])) > 1:
        return True
    starts = MUSL_STARTS if job.startswith("musl") else set()
    return bool((ROOTS | LIBC_CALLERS | starts) & _names(stack.user))
