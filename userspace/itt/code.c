// SPDX-License-Identifier: MIT
#include "itt/code.h"

#include <string.h>

#include "itt/abi.h"

#define SAMPLING_IS_ON 1
#define MAX_LINES 16384
#define MAX_TEXT_LENGTH 4096

/*
 * In a child, these tell of the parent's code, which stays mapped, until it has a shared buffer of
 * its own.
 */
static struct {
	uint8_t *bytes;
	uint64_t used;
	uint64_t full;
} history;

static bool open_log(struct itt_shared *shared)
{
	if (!peek(shared->common.header.has_code) &&
	    !itt_shared_enable(shared->code, sizeof(shared->code), true))
		return false;
	publish(shared->common.header.has_code, true);
	publish(history.bytes, shared->code);
	return true;
}

/* A piece that some thread of the parent had not finished is left as one that names nothing. */
void itt_inherit_code(struct itt_shared *shared)
{
	const uint8_t *parents = peek(history.bytes);
	uint64_t end = peek(history.used), at = 0;

	if (!parents || parents == shared->code || !open_log(shared))
		return;
	end = end < ITT_CODE_SIZE ? end : ITT_CODE_SIZE;
	for (uint32_t size; at + sizeof(struct itt_code) <= end; at += size) {
		size = peek(((const struct itt_code *)(parents + at))->size);
		if (!size || size > end - at)
			break;
		memcpy(shared->code + at, parents + at, size);
	}
	if (at + sizeof(struct itt_code) <= end)
		publish(((struct itt_code *)(shared->code + at))->size, end - at);
	publish(shared->common.header.code_full, history.full);
}

static size_t length_of(const char *text)
{
	return text ? strnlen(text, MAX_TEXT_LENGTH) : 0;
}

static uint8_t *put(uint8_t *out, const void *bytes, size_t size)
{
	if (size)
		memcpy(out, bytes, size);
	return out + size;
}

static bool add_method(struct itt_shared *shared, const struct itt_method *method, const char *file)
{
	uint32_t count = method->lines && method->line_count <= MAX_LINES ? method->line_count : 0;
	size_t lines = count * sizeof(struct itt_line);
	size_t name_length = length_of(method->name), file_length = length_of(file);
	uint32_t size = (sizeof(struct itt_code) + lines + name_length + file_length + 2 + 7) & ~7;
	uint64_t at = increase(history.used, size);
	struct itt_code *code;
	uint8_t *out;

	if (at + size > ITT_CODE_SIZE) {
		replace(history.full, 0, itt_clock());
		publish(shared->common.header.code_full, history.full);
		return false;
	}
	code = (struct itt_code *)(shared->code + at);
	*code = (struct itt_code){ 0, count, itt_clock(), method->start, method->size };
	out = put((uint8_t *)(code + 1), method->lines, lines);
	put(put(out, method->name, name_length) + 1, file, file_length);
	publish(code->size, size);
	return true;
}

unsigned int Initialize(void)
{
	return SAMPLING_IS_ON;
}

unsigned int NotifyEvent(unsigned int event, const void *details)
{
	const struct itt_method *method = details;
	bool is_first = event == ITT_JIT_LOAD || event == ITT_JIT_UPDATE;
	struct itt_shared *shared;

	if (!method || !(is_first || event == ITT_JIT_LOAD_V2 || event == ITT_JIT_LOAD_V3))
		return event == ITT_JIT_SHUTDOWN;
	shared = itt_shared();
	return shared && open_log(shared) &&
	       add_method(shared, method,
			  is_first ? method->first.source_file : method->later.source_file);
}
