# SPDX-License-Identifier: GPL-2.0-only
"""The command line."""

import argparse
import os
import re
import shlex
import signal
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import CHECKOUT, MachineError, debug_kernel, guest, headers, other_headers, packages
from .console import Excuses
from .guest import Guest
from .options import MODELS, QUIRKS, Options

FAILURE = 125  # the machine's own, as opposed to a command's
DEFAULT_SECONDS = 300
KERNELS = (*headers.METAPACKAGES, *other_headers.SOURCES, debug_kernel.NAME)


def _options(given: Namespace) -> Options:
    cpus = given.cpus or (1 if given.icount else 2)
    if given.kernel not in KERNELS or given.pmu not in MODELS:
        raise MachineError("VM_KERNEL or VM_PMU names nothing that exists: see vm run --help")
    if given.icount and cpus != 1:
        raise MachineError("--icount works with one CPU only")
    return Options(given.kernel, given.pmu, given.quirk, cpus, given.icount, given.memory,
                   given.dkms, given.podman, given.append, given.share and given.share.resolve(),
                   given.build)


def _execute(machine: Guest, given: Namespace) -> int:
    """One word is a script for bash; several are a program and its arguments."""
    words = given.command
    script = words[0] if len(words) == 1 else shlex.join(words or ["exec", "bash"])
    terminal = os.isatty(0) and os.isatty(1) and os.tcgetpgrp(0) == os.getpgrp()
    if not words and not terminal:
        script = sys.stdin.read()
    default = 0 if terminal and not words else DEFAULT_SECONDS
    seconds = default if given.timeout is None else given.timeout
    return machine.execute(script, seconds, Excuses(given.expect, given.allow), terminal,
                           given.wake)


def _run(given: Namespace) -> int:
    machine = Guest.boot(_options(given), detached=False)
    try:
        return _execute(machine, given)
    finally:
        machine.remove()


def _start(given: Namespace) -> None:
    machine = Guest.boot(_options(given), detached=True)
    print(machine.state, flush=True)
    if given.owner:
        machine.remove_after(given.owner)


def _prepare(given: Namespace) -> None:
    for series in given.kernel or headers.METAPACKAGES:
        emulator, kernel, root = guest.prepare(series, given.dkms, given.podman)
        if given.print:
            print(emulator, kernel / "image", root, sep="\n")


def _print_headers(given: Namespace) -> None:
    if given.kernel == debug_kernel.NAME:
        print(debug_kernel.source_tree())
    elif given.kernel in other_headers.SOURCES:
        print(other_headers.prepare(given.kernel))
    else:
        print(headers.prepare(given.kernel))


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _add_disk_options(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--dkms", action="store_true", help="include dkms, gcc and make")
    add("--podman", action="store_true", help="include Podman")


def _add_machine_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--kernel", choices=KERNELS, default=os.environ.get("VM_KERNEL") or "6.1")
    add("--pmu", choices=MODELS, default=os.environ.get("VM_PMU") or "intel-v4")
    add("--quirk", choices=QUIRKS, action="append", default=[])
    add("--cpus", type=int, metavar="N", help="default: 2, or 1 with --icount")
    add("--icount", action="store_true", help="make every instruction take one nanosecond")
    add("--memory", type=int, default=1024, metavar="MIB")
    add("--append", action="append", default=[], metavar="TEXT", help="kernel arguments")
    _add_disk_options(parser)
    add("--share", type=Path, metavar="DIR", help="what the guest sees as /share")
    add("--build", type=Path, metavar="DIR", default=CHECKOUT / "build",
        help="where runsa, the workloads and the modules were built")


def _add_command_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--timeout", type=float, metavar="SECONDS", help=f"default: {DEFAULT_SECONDS}; 0 for none")
    add("--expect", action="append", default=[], type=_pattern, metavar="REGEX",
        help="a kernel message that the command must cause")
    add("--allow", action="append", default=[], type=_pattern, metavar="REGEX",
        help="a kernel message that the command may cause")
    add("--wake", action="store_true", help="resume the guest whenever it has suspended")
    add("command", nargs="*", help="a bash script, or a program and its arguments")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="vm",
                            description="The test machine: see docs/internals/test-machine.md.")
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    run = actions.add_parser("run", help="boot, run a command or a shell, and stop")
    _add_machine_options(run)
    _add_command_options(run)
    run.set_defaults(action=_run)

    start = actions.add_parser("start", help="boot, and print the guest's directory")
    _add_machine_options(start)
    start.add_argument("--owner", type=int, metavar="PID", help="stop when this process ends")
    start.set_defaults(action=_start)

    execute = actions.add_parser("exec", help="run a command or a shell in a started guest")
    nmi = actions.add_parser("nmi", help="send a started guest an NMI that is nobody's")
    step = actions.add_parser("step", help="let a started guest be interrupted at any instruction")
    stop = actions.add_parser("stop", help="stop a started guest and delete its directory")
    for action in (execute, nmi, step, stop):
        action.add_argument("--guest", type=Path, metavar="DIR", help="default: $VM_GUEST",
                            default=os.environ.get("VM_GUEST"),
                            required=not os.environ.get("VM_GUEST"))
    _add_command_options(execute)
    execute.set_defaults(action=lambda given: _execute(Guest(given.guest), given))
    nmi.set_defaults(action=lambda given: Guest(given.guest).inject_nmi())
    step.add_argument("setting", choices=("on", "off"))
    step.set_defaults(action=lambda given: Guest(given.guest).single_step(given.setting))
    stop.set_defaults(action=lambda given: Guest(given.guest).stop())

    kdir = actions.add_parser("kdir", help="print a kernel's headers directory, for kbuild")
    kdir.add_argument("kernel", choices=KERNELS)
    kdir.set_defaults(action=_print_headers)

    debs = actions.add_parser("packages", help="print a directory of packages for a --dkms guest")
    debs.add_argument("names", nargs="+", metavar="PACKAGE")
    debs.set_defaults(action=lambda given: print(packages.prepare(given.names)))

    prepare = actions.add_parser("prepare", help="fill the cache ahead of the first boot")
    prepare.add_argument("--kernel", choices=KERNELS, action="append")
    prepare.add_argument("--print", action="store_true",
                         help="print the paths of the emulator, the kernel and the root disk")
    _add_disk_options(prepare)
    prepare.set_defaults(action=_prepare)
    return parser


def main() -> int:
    given = _parser().parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return given.action(given) or 0
    except (MachineError, OSError) as error:
        print(f"vm: {error}", file=sys.stderr)
        return FAILURE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
