// SPDX-License-Identifier: GPL-2.0-only
/*
 * worst MILLIONS: runs about that many million instructions on the stack that costs most to walk.
 * It is deeper than the limit, no return address repeats, and each frame takes two reads. After
 * every million a mapping changes, which leaves the driver's cache of rules with nothing of use.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../workloads/spin.h"

#define PAGE 4096

void descend(void);
void work(void);

static unsigned long millions;

/* Each of 520 functions calls the next, and keeps rbp in the page below its return address. */
asm(".text\n"
    "descend:\n"
    "push %rbp\n"
    "mov %rsp, %rbp\n"
    "and $-4096, %rsp\n"
    "sub $4080, %rsp\n"
    "call 1f\n"
    "leave\n"
    "ret\n"
    "1:\n"
    ".rept 520\n"
    ".cfi_startproc\n"
    "sub $8184, %rsp\n"
    ".cfi_def_cfa_offset 8192\n"
    "mov %rbp, 6152(%rsp)\n"
    ".cfi_offset %rbp, -2040\n"
    "call 1f\n"
    "add $8184, %rsp\n"
    ".cfi_def_cfa_offset 8\n"
    ".cfi_restore %rbp\n"
    "ret\n"
    ".cfi_endproc\n"
    "1:\n"
    ".endr\n"
    "jmp work");

void work(void)
{
	int self = open("/proc/self/exe", O_RDONLY);
	void *page = NULL;

	for (unsigned long round = 0; round < millions; round++) {
		page = mmap(page, PAGE, PROT_EXEC, MAP_PRIVATE | (page ? MAP_FIXED : 0), self,
			    (off_t)(round % 2 * PAGE));
		if (page == MAP_FAILED)
			err(1, "mmap");
		spin(TURNS_PER_MILLION);
	}
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: worst MILLIONS");
	millions = strtoul(argv[1], NULL, 10);
	descend();
	return 0;
}
