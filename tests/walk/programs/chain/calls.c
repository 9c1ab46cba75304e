// SPDX-License-Identifier: GPL-2.0-only
/* C that leaves no chain of frame pointers, between Go and Go. */
void fromC(void);
void from_go(void);

static __attribute__((noinline)) void in_c(void)
{
	__asm__ volatile("mov $1, %%ebp; nop; nop" : : : "rbp");
	fromC();
	__asm__ volatile("");
}

void from_go(void)
{
	in_c();
	__asm__ volatile("");
}
