# SPDX-License-Identifier: GPL-2.0-only
"""A guest of the test machine that has the driver, and sees the host's programs at their paths."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from . import CHECKOUT, Failure, output_of

VM = CHECKOUT / "tests/vm/vm"
KERNEL = os.environ.get("VM_KERNEL") or "6.1"
MACHINE = ("--icount", "--memory", "4096", "--append", "mitigations=off")
SYSTEM_FOLDERS = ("/etc/alternatives", "/etc/fonts", "/var/cache/fontconfig", "/usr")
RUNSA, RESULT = "/root/runsa", "/root/result"

# An idle guest's clock runs ahead, so without the loop a wait for the host would time out.
SET_UP = f"""
umount /share
mount -t 9p -o trans=virtio,msize=512000,cache=loose share /share
cp /share/runsa {RUNSA}
insmod /share/sampdrv.ko
chrt --idle 0 sh -c 'while :; do :; done' &>/dev/null &
"""


def _mounts(pairs: list[tuple[Path, Path]]) -> str:
    return "".join(f"mkdir -p {shlex.quote(str(target))}\n"
                   f"{shlex.join(['mount', '-o', 'bind,ro', str(source), str(target)])}\n"
                   for source, target in pairs)


class Guest:
    def __init__(self, share: Path, folders: list[Path]) -> None:
        """The folders are mounted into the share only for the emulator, and read-only."""
        self._share = share
        self._mounts = _mounts([(Path(f"/share/{n}"), path) for n, path in enumerate(folders)])
        mounts = _mounts([(path, share / str(n)) for n, path in enumerate(folders)])
        self._state = output_of("unshare", "--mount", "sh", "-ec", mounts + 'exec "$@"', "-", VM,
                                "start", *MACHINE, "--share", share, "--owner",
                                str(os.getpid())).strip()

    def vm(self, action: str, *arguments: str) -> list[str]:
        return [str(VM), action, "--guest", self._state, *arguments]

    def collect(self, command: Sequence[str | Path], result: Path, log: Path, seconds: int) -> None:
        """Run a command that leaves a result in RESULT, and fetch that."""
        inner = f"{self._mounts}exec {shlex.join(map(str, command))}"
        script = (f"unshare --mount sh -ec {shlex.quote(inner)}\n"
                  f"tar -cf /share/result.tar -C {RESULT} .; sync; rm -r {RESULT}")
        with log.open("w") as output:
            if subprocess.call(self.vm("exec", "--timeout", str(seconds), "--", script),
                               stdin=subprocess.DEVNULL, stdout=output, stderr=output):
                raise Failure(f"it failed in the guest; see {log}")
        shutil.unpack_archive(self._share / "result.tar", result)


@contextmanager
def booted(runsa: Path, folders: list[Path]) -> Iterator[Guest]:
    """The module is the one that was built beside this runsa."""
    module = runsa.parent / "modules" / KERNEL / "sampdrv.ko"
    if not module.exists():
        raise Failure(f"{module} is missing: make it first")
    with tempfile.TemporaryDirectory(prefix="runsa-stacks-") as share:
        shutil.copy(runsa, f"{share}/runsa")
        shutil.copy(module, share)
        guest = Guest(Path(share), [*folders, *map(Path, SYSTEM_FOLDERS)])
        try:
            output_of(*guest.vm("exec", "--", SET_UP))
            yield guest
        finally:
            subprocess.call(guest.vm("stop"))
