// SPDX-License-Identifier: GPL-2.0-only
#include "binary/kernel_code.h"

#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <xxhash.h>

#define MAX_FUNCTIONS 256 /* in one program, by the kernel's own limit */
#define MAX_REMEMBERED 4096

/* No module or BPF program lies below this. With KASLR, the kernel's image may lie above it. */
#define LOADED_CODE_START UINT64_C(0xffffffffa0000000)

static int bpf(enum bpf_cmd command, union bpf_attr *request)
{
	return (int)syscall(SYS_bpf, command, request, sizeof(*request));
}

static void list_functions(uint32_t id, struct code_ranges *ranges)
{
	uint64_t starts[MAX_FUNCTIONS] = {};
	uint32_t sizes[MAX_FUNCTIONS] = {};
	struct bpf_prog_info info = { .nr_jited_ksyms = MAX_FUNCTIONS,
				      .nr_jited_func_lens = MAX_FUNCTIONS,
				      .jited_ksyms = (uintptr_t)starts,
				      .jited_func_lens = (uintptr_t)sizes };
	union bpf_attr request;
	AUTO_CLOSE int program = -1;

	memset(&request, 0, sizeof(request));
	request.prog_id = id;
	program = bpf(BPF_PROG_GET_FD_BY_ID, &request);
	request.info.bpf_fd = program;
	request.info.info_len = sizeof(info);
	request.info.info = (uintptr_t)&info;
	if (program < 0 || bpf(BPF_OBJ_GET_INFO_BY_FD, &request))
		return;
	for (size_t i = 0; i < MAX_FUNCTIONS && starts[i]; i++)
		vector_push(ranges, (struct code_range){ starts[i], starts[i] + sizes[i] });
}

void kernel_code_list_programs(uint32_t *last, struct code_ranges *ranges)
{
	for (union bpf_attr request;; *last = request.next_id) {
		memset(&request, 0, sizeof(request));
		request.start_id = *last;
		if (bpf(BPF_PROG_GET_NEXT_ID, &request))
			return;
		list_functions(request.next_id, ranges);
	}
}

/* Of the other fields, the use counts change all the time. */
static uint64_t hash_modules(void)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/modules", "re");
	AUTO_FREE char *line = NULL;
	uint64_t hash = 0;
	size_t capacity;

	while (file && getline(&line, &capacity, file) > 0) {
		const char *address = strstr(line, " 0x") ?: "";

		hash = XXH3_64bits_withSeed(line, strcspn(line, " "), hash);
		hash = XXH3_64bits_withSeed(address, strlen(address), hash);
	}
	return hash;
}

void kernel_code_reset(struct kernel_code *code)
{
	code->modules = hash_modules();
	kernel_code_list_programs(&code->last_program, &code->new_programs);
	code->new_programs.count = 0;
	code->addresses.count = 0;
}

void kernel_code_deinit(struct kernel_code *code)
{
	vector_deinit(&code->new_programs);
	vector_deinit(&code->addresses);
}

void kernel_code_note_sample(struct kernel_code *code, uint64_t address)
{
	if (address >= LOADED_CODE_START && code->addresses.count < MAX_REMEMBERED)
		vector_push(&code->addresses, address);
}

bool kernel_code_has_sampled_new_program(struct kernel_code *code)
{
	bool sampled = false;

	if (!code->addresses.count)
		return false;
	kernel_code_list_programs(&code->last_program, &code->new_programs);
	vector_for_each(address, &code->addresses) {
		vector_for_each(range, &code->new_programs)
			sampled |= *address >= range->start && *address < range->end;
	}
	code->addresses.count = 0;
	return sampled || code->new_programs.count > MAX_REMEMBERED;
}

bool kernel_code_has_other_modules(const struct kernel_code *code)
{
	return hash_modules() != code->modules;
}
