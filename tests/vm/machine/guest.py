# SPDX-License-Identifier: GPL-2.0-only
"""A running guest. All that is known about it lies in its state directory."""

import ctypes
import fcntl
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path

from . import MachineError, cache, console, debug_kernel, disk, kernel, podman, qemu, root
from .agent import Agent, raw_terminal
from .console import Excuses
from .options import Options, qemu_command

BOOT_SECONDS = 180
SLEEP_SECONDS = 2  # Linux times a sleep by the RTC, which counts whole seconds
PR_SET_PDEATHSIG = 1


class Hang(MachineError):
    """The guest has stopped answering, or has stopped altogether."""


def prepare(series: str, dkms: bool, with_podman: bool) -> tuple[Path, Path, Path]:
    """Return the emulator, the kernel's directory and the root disk."""
    with ThreadPoolExecutor() as pool:
        parts = (pool.submit(qemu.prepare),
                 pool.submit(debug_kernel.prepare) if series == debug_kernel.NAME
                 else pool.submit(kernel.prepare, series),
                 pool.submit(podman.prepare) if with_podman else pool.submit(root.prepare, dkms))
    return parts[0].result(), parts[1].result(), parts[2].result()


def _built_files(options: Options) -> bytes:
    programs = [options.build / "runsa", *options.build.glob("workloads/*")]
    files = {f"files/usr/local/bin/{program.name}": program for program in programs}
    files["files/root/sampdrv.ko"] = options.build / "modules" / options.kernel / "sampdrv.ko"
    return disk.cpio({name: path for name, path in files.items() if path.is_file()})


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class Guest:
    def __init__(self, state: Path) -> None:
        if not (state / "alive").exists():
            raise MachineError(f"{state} is not the directory of a guest")
        self.state = state
        self._console = console.Console(state)
        self._answers_read = 0

    @classmethod
    def boot(cls, options: Options, detached: bool) -> "Guest":
        """Return a guest that is ready for commands. Unless detached, it dies with this process."""
        parts = prepare(options.kernel, options.dkms, options.podman)
        state = Path(tempfile.mkdtemp(prefix="runsa-vm-"))
        (state / "alive").touch()
        guest = cls(state)
        try:
            guest._launch(options, parts, detached)
            guest._finish(Agent(state), guest._watchdog(BOOT_SECONDS, wake=False), Excuses(),
                          booting=True)
        except BaseException:
            guest.remove()
            raise
        (state / "initramfs").unlink()
        return guest

    def _launch(self, options: Options, parts: tuple[Path, Path, Path], detached: bool) -> None:
        state, share = self.state, options.share or self.state / "share"
        share.mkdir(parents=True, exist_ok=True)
        if not options.share:
            share.chmod(0o777)
        for name in ("agent.in", "agent.out", "monitor.in"):
            os.mkfifo(state / name)
        (state / "monitor.out").touch()
        (state / "initramfs").write_bytes((parts[1] / "initramfs").read_bytes()
                                          + _built_files(options))
        environment = {"RUNSA_PMU": options.pmu, "RUNSA_PMU_QUIRKS": ",".join(options.quirks),
                       "TMPDIR": str(state)}
        # QEMU inherits the lock and so holds it for just as long as it lives.
        with (state / "alive").open("w") as alive, (state / "qemu.log").open("w") as log:
            fcntl.flock(alive, fcntl.LOCK_EX)
            process = subprocess.Popen(
                qemu_command(options, *parts, share), cwd=state, env=environment,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[alive.fileno()],
                start_new_session=True, preexec_fn=None if detached else _die_with_parent)
            alive.write(str(process.pid))

    def _pid(self) -> int:
        return int((self.state / "alive").read_text())

    def _is_running(self) -> bool:
        with (self.state / "alive").open() as alive:
            try:
                fcntl.flock(alive, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def _require_running(self) -> None:
        if not self._is_running():
            raise Hang("the guest is not running")

    def _watchdog(self, seconds: float, wake: bool) -> Callable[[], None]:
        deadline = time.monotonic() + seconds

        def check() -> None:
            self._require_running()
            if wake:
                self._wake_if_asleep()
            if seconds and time.monotonic() > deadline:
                self._show_stacks()
                raise Hang(f"the guest hangs: no result after {seconds:g} seconds")
        return check

    def _wake_if_asleep(self) -> None:
        """The monitor answers in its own time, so this acts on the answer to an earlier call."""
        with (self.state / "monitor.out").open("rb") as answers:
            answers.seek(self._answers_read)
            is_asleep = b"suspended" in answers.read()
            self._answers_read = answers.tell()
        if is_asleep:
            time.sleep(SLEEP_SECONDS)
        self._monitor("system_wakeup" if is_asleep else "info status")

    def _show_stacks(self) -> None:
        """Have the kernel, if it still can, print its busy CPUs and its blocked tasks."""
        for key in "9lw":
            self._monitor(f"sendkey alt-sysrq-{key} 10")
            time.sleep(0.5)

    def _monitor(self, command: str) -> None:
        with (self.state / "monitor.in").open("r+b", buffering=0) as monitor:
            monitor.write(f"{command}\n".encode())

    def _finish(self, agent: Agent, check: Callable[[], None], excuses: Excuses,
                booting: bool) -> int:
        try:
            status = agent.wait(check)
            while not self._console.is_marked():
                check()
                time.sleep(0.005)
        except Hang as hang:
            self._kill()
            log = (self.state / "qemu.log").read_text().splitlines()
            raise self._failure(str(hang), *self._console.take(), *log) from hang
        self._check_console(excuses, booting)
        return status

    def _check_console(self, excuses: Excuses, booting: bool) -> None:
        faults = console.judge(self._console.take(), excuses, booting)
        if faults:
            raise self._failure("the kernel's messages are not as they should be:", *faults)

    def _failure(self, *lines: str) -> MachineError:
        with (self.state / "failures").open("a") as failures:
            print(*lines, sep="\n", file=failures)
        return MachineError("\n".join(lines))

    def execute(self, script: str, seconds: float, excuses: Excuses, terminal: bool,
                wake: bool = False) -> int:
        """Run a bash script and return its status. Raise if the kernel complains or hangs."""
        with cache.locked(self.state / "agent"), raw_terminal() if terminal else nullcontext():
            agent = Agent(self.state)
            self._answers_read = (self.state / "monitor.out").stat().st_size
            agent.start(script, terminal)
            try:
                return self._finish(agent, self._watchdog(seconds, wake), excuses, booting=False)
            except KeyboardInterrupt:
                self._kill()  # its agent is still busy, and would answer the wrong command
                raise

    def inject_nmi(self) -> None:
        """Pulse every CPU's NMI pin. Linux listens on the first CPU only."""
        self._require_running()
        self._monitor("nmi")

    def single_step(self, setting: str) -> None:
        """Let interrupts in after every instruction, and not only between translated blocks."""
        self._require_running()
        self._monitor(f"singlestep {setting}")

    def _kill(self) -> None:
        if self._is_running():
            with suppress(ProcessLookupError):
                os.kill(self._pid(), signal.SIGKILL)
        with (self.state / "alive").open() as alive:
            fcntl.flock(alive, fcntl.LOCK_SH)

    def remove(self) -> None:
        """Pull the plug, and delete the state directory."""
        self._kill()
        shutil.rmtree(self.state)

    def stop(self) -> None:
        """The same, but raise if the kernel has ever complained or hung, even between commands."""
        if not self._is_running():
            self._failure("the guest had stopped already")
        self._kill()
        with suppress(MachineError):
            self._check_console(Excuses(), booting=False)
        failures = self.state / "failures"
        text = failures.read_text().rstrip() if failures.exists() else ""
        self.remove()
        if text:
            raise MachineError(text)

    def remove_after(self, owner: int) -> None:
        """Leave a process behind that removes the guest if another process ends before it."""
        ends = [os.pidfd_open(owner), os.pidfd_open(self._pid())]
        if os.fork():
            return
        try:
            os.setsid()
            for descriptor in set(range(256)).difference(ends):
                with suppress(OSError):
                    os.close(descriptor)
            if ends[0] in select.select(ends, [], [])[0]:
                self.remove()
        finally:
            os._exit(0)
