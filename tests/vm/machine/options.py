# SPDX-License-Identifier: GPL-2.0-only
"""What kind of machine to boot, and how to tell QEMU and the kernel so."""

from dataclasses import dataclass
from pathlib import Path

from . import CHECKOUT

# pmu/models.c has the counters that go with each.
INTEL, AMD = "vendor=GenuineIntel,family=6", "vendor=AuthenticAMD"
MODELS = {
    "intel-v2": f"{INTEL},model=23,stepping=10",
    "intel-v4": f"{INTEL},model=85,stepping=4",
    "intel-v5": f"{INTEL},model=106,stepping=6",
    "intel-hybrid": f"{INTEL},model=151,stepping=2,level=0x23",
    "amd-core": f"{AMD},family=23,model=49,stepping=0",
    "amd-v2": f"{AMD},family=25,model=17,stepping=1,xlevel=0x80000022",
    "none": f"{INTEL},model=85,stepping=4",
}
QUIRKS = ("late-nmi", "firmware-counter", "no-interrupt", "varying-speed")

# Slow to emulate, or emulated so that an idle CPU never halts.
WITHOUT = "-la57,-monitor,-mpx,-pku,-pks,-svm"

# With this feature Linux clears and copies pages byte by byte, which is a quarter of a guest's
# work. It stays under -icount, where instructions are counted and should be a modern CPU's.
WITHOUT_ERMS = ",-erms"

KERNEL_ARGUMENTS = (
    # Warnings and worse reach the console, each line with its level.
    "console=ttyS0 loglevel=5 console_msg_format=syslog printk.devkmsg=on",
    "panic=-1 oops=panic sysrq_always_enabled hostname=guest msr.allow_writes=on",
    # A busy host would spoil the kernel's own measurements of its clocks.
    "tsc=reliable tsc_early_khz=2000000 no_timer_check",
    # These only make the boot shorter.
    "cryptomgr.notests pci=noacpi",
    # Docker would insist on compiling a profile.
    "apparmor=0",
)


@dataclass(frozen=True)
class Options:
    kernel: str
    pmu: str
    quirks: list[str]
    cpus: int
    icount: bool
    memory: int
    dkms: bool
    podman: bool
    append: list[str]
    share: Path | None
    build: Path


def _quoted(path: Path) -> str:
    return str(path).replace(",", ",,")


def _disk(name: str, image: Path) -> list[str]:
    """The CPU's own thread submits its requests, so that pmu/disk.c can wait for them."""
    return ["-drive", f"id={name},file={_quoted(image)},format=raw,if=none,snapshot=on",
            "-device", f"virtio-blk-pci,drive={name},num-queues=1,ioeventfd=off"]


def _directory(tag: str, path: Path, extra: str = "") -> list[str]:
    return ["-fsdev", f"local,id={tag},path={_quoted(path)},security_model=none,"
                      f"multidevs=remap{extra}",
            "-device", f"virtio-9p-pci,fsdev={tag},mount_tag={tag}"]


def qemu_command(options: Options, qemu: Path, kernel: Path, root: Path, share: Path) -> list[str]:
    """The command that runs the machine, from within its state directory."""
    clock = ["-icount", "shift=0,sleep=off"] if options.icount else []
    return [
        str(qemu), "-L", str(qemu.parent), "-nodefaults", "-no-user-config", "-no-reboot",
        "-display", "none", "-machine", "pc,smm=off", *clock,
        "-accel", f"tcg,thread={'single' if options.icount else 'multi'}",
        "-cpu", f"max,{MODELS[options.pmu]},{WITHOUT}{'' if options.icount else WITHOUT_ERMS}",
        "-smp", str(options.cpus), "-m", str(options.memory),
        "-kernel", str(kernel / "image"), "-initrd", "initramfs",
        "-append", " ".join([*KERNEL_ARGUMENTS, *options.append]),
        "-serial", "file:console", "-monitor", "pipe:monitor",
        "-chardev", "pipe,id=agent,path=agent",
        "-device", "virtio-serial-pci,max_ports=2", "-device", "virtserialport,chardev=agent,nr=1",
        *_disk("root", root), *_disk("kernel", kernel / "disk"),
        *_directory("checkout", CHECKOUT, ",readonly=on"), *_directory("share", share),
    ]
