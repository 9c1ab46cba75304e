# SPDX-License-Identifier: GPL-2.0-only
i386_softmmu_ss.add(files(
  'amd.c',
  'block.c',
  'breakpoint.c',
  'counter.c',
  'disk.c',
  'instructions.c',
  'intel.c',
  'interrupt.c',
  'models.c',
  'spin.c',
  'stats.c',
))
