/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * MSR access that never warns, and is safe in any context. A hypervisor may fault on a register
 * that CPUID promised. Such a read gives zero and such a write does nothing, which the checks
 * before a collection then notice.
 */
#ifndef SAMPDRV_MSR_H
#define SAMPDRV_MSR_H

#include <asm/asm.h>
#include <linux/kernel.h>

static __always_inline u64 sampdrv_msr_read(u32 msr)
{
	unsigned long low = 0, high = 0;

	asm volatile("1: rdmsr\n2:\n" _ASM_EXTABLE(1b, 2b)
		     : "+a"(low), "+d"(high)
		     : "c"(msr)
		     : "memory");
	return high << 32 | low;
}

static __always_inline void sampdrv_msr_write(u32 msr, u64 value)
{
	asm volatile("1: wrmsr\n2:\n" _ASM_EXTABLE(1b, 2b)
		     :
		     : "c"(msr), "a"(lower_32_bits(value)), "d"(upper_32_bits(value))
		     : "memory");
}

#endif
