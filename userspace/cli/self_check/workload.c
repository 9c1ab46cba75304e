// SPDX-License-Identifier: GPL-2.0-only
#include "cli/self_check/workload.h"

#include <errno.h>
#include <link.h>

#define HEAVY_TURNS_PER_LIGHT 3
#define LEAST_TURNS 2048

/* In assembly and aligned alike, so that neither compiler nor processor can favour one copy. */
#define LOOP_SIZE 64
#define DEFINE_LOOP(name)                                                            \
	__asm__(".pushsection .text; .balign 64; .type " #name ", @function\n" #name \
		": .rept 8; lea 1(%rax, %rax, 2), %rax; .endr\n"                     \
		"dec %rdi; jnz " #name "; ret\n"                                     \
		".size " #name ", . - " #name "; .balign 64; .popsection");          \
	__attribute__((visibility("hidden"))) void name(uint64_t turns)

DEFINE_LOOP(workload_heavy);
DEFINE_LOOP(workload_light);

/* Rounds differ in length, so that no period keeps in step with them. */
static void work(int channel, const void *context)
{
	(void)channel, (void)context;
	for (;;) {
		uint64_t turns = LEAST_TURNS + random() % (4L * LEAST_TURNS);

		workload_heavy(HEAVY_TURNS_PER_LIGHT * turns);
		workload_light(turns);
	}
}

struct error *workload_start(struct worker *workload)
{
	if (worker_start(workload, &(struct worker_spec){ "runsa-workload", work }))
		return NULL;
	return error_errno(errno, "cannot start the self-check's workload");
}

/* Turns the file offset in *@context into its address, or 0. The first object is the program. */
static int find_address(struct dl_phdr_info *program, size_t size, void *context)
{
	uint64_t *place = context, offset = *place;

	(void)size;
	*place = 0;
	for (size_t i = 0; i < program->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &program->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
			*place = program->dlpi_addr + segment->p_vaddr + offset - segment->p_offset;
	}
	return 1;
}

enum workload_part workload_part_at(uint64_t offset)
{
	uint64_t address = offset;

	dl_iterate_phdr(find_address, &address);
	if (address - (uintptr_t)workload_heavy < LOOP_SIZE)
		return WORKLOAD_HEAVY;
	if (address - (uintptr_t)workload_light < LOOP_SIZE)
		return WORKLOAD_LIGHT;
	return WORKLOAD_ELSEWHERE;
}
