// SPDX-License-Identifier: GPL-2.0-only
/* The code that a program has told of through ITT's JIT API. */
#include "base/cursor.h"
#include "runtime/itt/program.h"
#include "runtime/jit/jit.h"

#define MAX_PIECE_SIZE (256 << 10)
#define PIECE_COST 16 /* against the budget, with one more for each line and each 256 bytes */

/* On the records' clock; 0 for before the collection. */
static uint64_t time_of(const struct itt_program *program, const struct itt_round *round,
			uint64_t time)
{
	time -= program->offset;
	return (int64_t)time < (int64_t)round->start ? 0 : time;
}

/* ITT gives each line the offset at which it ends. */
static void pass_on(struct itt_program *program, struct itt_round *round, struct cursor in,
		    uint64_t end_time)
{
	AUTO_FREE struct result_line *lines = NULL;
	struct itt_code code;
	struct jit_name name;
	struct cursor table;
	const char *file;

	cursor_copy(&in, &code, sizeof(code));
	table = cursor_take(&in, code.line_count * sizeof(struct itt_line));
	name = (struct jit_name){ code.start, code.length, time_of(program, round, code.time),
				  cursor_string(&in) };
	file = cursor_string(&in);
	if (in.failed || !name.size)
		return;
	if (end_time) {
		name = (struct jit_name){ name.start, name.size, time_of(program, round, end_time),
					  "" };
	} else if (*file && code.line_count) {
		name.lines = lines = xcalloc(code.line_count + 1, sizeof(*lines));
		for (; table.left; name.line_count++) {
			lines[name.line_count + 1] = (struct result_line){ cursor_u32(&table), 0,
									   "" };
			lines[name.line_count].line = cursor_u32(&table);
			lines[name.line_count].file = file;
		}
		name.line_count += lines[name.line_count].offset < name.size;
	}
	round->budget -= (int64_t)name.line_count;
	jit_add_name(round->jit, &program->announcement, &name);
}

/* A copy may catch the size half written, but not the copy after it. */
static size_t size_of_piece(const struct itt_program *program, size_t offset)
{
	uint32_t size;

	itt_shared_code(program->file, offset, &size, sizeof(size));
	if (size)
		itt_shared_code(program->file, offset, &size, sizeof(size));
	return size;
}

/* Goes on from *@offset. With an @end_time, it says that each piece is gone from then on. */
static void read_pieces(struct itt_program *program, struct itt_round *round, size_t *offset,
			uint64_t end_time)
{
	while (*offset + sizeof(struct itt_code) <= ITT_CODE_SIZE && round->budget > 0) {
		size_t size = size_of_piece(program, *offset);
		AUTO_FREE void *copy = NULL;

		if (!size)
			return;
		if (size % 8 || size > ITT_CODE_SIZE - *offset) {
			itt_program_note(
				program, round,
				"its list of generated code is damaged, so names are missing");
			program->code_read = program->code_withdrawn = ITT_CODE_SIZE;
			return;
		}
		copy = xreallocarray(NULL, MIN(size, MAX_PIECE_SIZE), 1);
		itt_shared_code(program->file, *offset, copy, MIN(size, MAX_PIECE_SIZE));
		pass_on(program, round, cursor_over(copy, MIN(size, MAX_PIECE_SIZE)), end_time);
		round->budget -= PIECE_COST + (int64_t)(MIN(size, MAX_PIECE_SIZE) / 256);
		*offset += size;
	}
}

/* Once the list is full, any code may have been replaced unseen. */
void itt_program_read_code(struct itt_program *program, struct itt_round *round)
{
	const struct itt_header *header = &program->shared->common.header;
	uint64_t full = itt_peek(header->code_full);

	if (!itt_peek(header->has_code))
		return;
	if (!program->code_withdrawn)
		read_pieces(program, round, &program->code_read, 0);
	if (!full || round->budget <= 0 || !program->code_read)
		return;
	if (!program->code_withdrawn)
		itt_program_note(program, round,
				 "it told of over %d MB of generated code, which has no names from "
				 "then on",
				 ITT_CODE_SIZE >> 20);
	read_pieces(program, round, &program->code_withdrawn, full);
}
