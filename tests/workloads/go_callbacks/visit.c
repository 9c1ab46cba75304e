// SPDX-License-Identifier: GPL-2.0-only
void calledBack(int side, int nests);
void visit(int side, int nests);

static __attribute__((noinline)) void after_left(void)
{
	for (long i = 0; i < 60000; i++)
		__asm__ volatile("");
}

static __attribute__((noinline)) void after_right(void)
{
	for (long i = 0; i < 60001; i++)
		__asm__ volatile("");
}

void visit(int side, int nests)
{
	calledBack(side, nests);
	if (side)
		after_right();
	else
		after_left();
	__asm__ volatile("");
}
