# SPDX-License-Identifier: GPL-2.0-only
"""Builds Debian's QEMU with the PMU model joined to it."""

import shutil
from pathlib import Path

from . import HERE, MachineError, cache, debian

MODEL = HERE / "pmu"
BINARY = "qemu-system-x86_64"
DEVICES = ("I440FX", "VIRTIO_PCI", "VIRTIO_BLK", "VIRTIO_SERIAL", "VIRTIO_9P", "VIRTIO_RNG")
FIRMWARE = ("qemu/kvmvapic.bin", "qemu/linuxboot_dma.bin", "qemu/pvh.bin", "seabios/bios-256k.bin")
CONFIGURE = (
    "--target-list=x86_64-softmmu", "--without-default-features", "--without-default-devices",
    "--with-devices-x86_64=runsa", "--with-git-submodules=ignore", "--enable-fdt=system",
    "--enable-virtfs", "--enable-attr", "--enable-cap-ng", "--disable-debug-info",
    "--disable-werror", "--disable-install-blobs", "--disable-qom-cast-debug",
    "--disable-stack-protector", "--disable-pie", "--extra-ldflags=-no-pie", "--cxx=false",
)

# Each hook is a file, a text that occurs once in it, and what that text becomes, with @ standing
# for the text itself. pmu/hooks.h says what the calls do.
TRANSLATE = "target/i386/tcg/translate.c"
MSR_HELPERS = "target/i386/tcg/sysemu/misc_helper.c"
HOOKS = (
    ("target/i386/meson.build", "subdir('tcg')", "@\nsubdir('pmu')"),
    ("target/i386/helper.h", "DEF_HELPER_1(rdrand, tl, env)",
     "@\nDEF_HELPER_FLAGS_2(pmu_retire, TCG_CALL_NO_RWG, void, env, i64)"
     "\nDEF_HELPER_1(pmu_rdpmc, void, env)"),
    (TRANSLATE, "i386_tr_tb_start(DisasContextBase *db, CPUState *cpu)\n{",
     "@ pmu_block_begin(db);"),
    (TRANSLATE, "target_ulong pc_next = dc->pc;", "@ pmu_block_add(cpu, dcbase, pc_next);"),
    (TRANSLATE, "switch (dc->base.is_jmp) {", "pmu_block_end(); @"),
    (TRANSLATE, "gen_op_jnz_ecx(s, l1);\n    gen_set_label(l2);", "@ pmu_block_leave_repeat();"),
    (TRANSLATE, "gen_helper_rdpmc(cpu_env);",
     "gen_helper_pmu_rdpmc(cpu_env); s->base.is_jmp = DISAS_EOB_NEXT; break;"),
    ("accel/tcg/translate-all.c", "cpu->cc->tcg_ops->restore_state_to_opc(cpu, tb, data);",
     "@ pmu_block_abandoned(cpu, insns_left);"),
    ("target/i386/tcg/misc_helper.c", "&eax, &ebx, &ecx, &edx);",
     "@ pmu_cpuid(env_cpu(env), &eax, &ebx, &ecx, &edx);"),
    ("target/i386/tcg/misc_helper.c", "SVM_EXIT_PAUSE, 0, GETPC());", "@ pmu_pause();"),
    (MSR_HELPERS, "SVM_EXIT_MSR, 0, GETPC());", "@ if (pmu_rdmsr(env_cpu(env), GETPC())) return;"),
    (MSR_HELPERS, "SVM_EXIT_MSR, 1, GETPC());", "@ if (pmu_wrmsr(cs, GETPC())) return;"),
    (MSR_HELPERS, "cs->halted = 1;", "pmu_halt(cs); @"),
    ("target/i386/tcg/sysemu/seg_helper.c", "env->hflags2 |= HF2_NMI_MASK;", "@ pmu_nmi(cs);"),
    ("target/i386/tcg/seg_helper.c", "helper_ret_protected(env, shift, 1, 0, GETPC());",
     "@ pmu_iret(env_cpu(env));"),
    ("target/i386/tcg/excp_helper.c", "raise_interrupt(env, intno, 1, 0, next_eip_addend);",
     "pmu_software_interrupt(env_cpu(env), intno, next_eip_addend); @"),
    ("target/i386/cpu.c", "memset(env, 0, offsetof(CPUX86State, end_reset_fields));",
     "@ pmu_reset(s);"),
    ("hw/intc/apic.c", "trace_apic_mem_writel(addr, val);", "@ pmu_apic_write(CPU(s->cpu));"),
    ("hw/i386/x86.c", "return cpus_get_elapsed_ticks();", "return pmu_tsc();"),
)


def _replace(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    if text.count(old) != 1:
        raise MachineError(f"{path} has changed: {old!r} must occur exactly once")
    path.write_text(text.replace(old, new.replace("@", old)))


def _fetch(tree: Path) -> None:
    source = tree / "source"
    with debian.archive("deb-src") as archive:
        archive.unpack_source("qemu", source)
    with debian.archive() as archive:
        archive.unpack(["qemu-system-data", "seabios"], tree / "firmware")
    for name, old, new in HOOKS:
        _replace(source / name, old, new)
    for name in {name for name, _, _ in HOOKS if name.endswith(".c")}:
        _replace(source / name, '#include "qemu/osdep.h"', '@\n#include "target/i386/pmu/hooks.h"')
    (source / "configs/devices/x86_64-softmmu/runsa.mak").write_text(
        "".join(f"CONFIG_{device}=y\n" for device in DEVICES))
    (source / "target/i386/pmu").mkdir()
    (tree / "objects").mkdir()


def _copy_model(target: Path) -> None:
    for path in MODEL.iterdir():
        copy = target / path.name
        if not copy.exists() or copy.read_bytes() != path.read_bytes():
            shutil.copyfile(path, copy)


def _build(directory: Path) -> None:
    # The tree is kept, so that a change to the model recompiles only the model.
    tree = cache.entry("qemu-tree", [repr((DEVICES, CONFIGURE, HOOKS))], _fetch)
    objects = tree / "objects"
    _copy_model(tree / "source/target/i386/pmu")
    if not (objects / "build.ninja").exists():
        cache.run(tree / "source/configure", *CONFIGURE, cwd=objects)
    cache.run("ninja", BINARY, cwd=objects)
    shutil.copy(objects / BINARY, directory)
    for name in FIRMWARE:
        shutil.copy(tree / "firmware/usr/share" / name, directory)


def prepare() -> Path:
    """Return the emulator. Its firmware is in the same directory."""
    return cache.entry("qemu", [Path(__file__), *sorted(MODEL.iterdir())], _build) / BINARY
