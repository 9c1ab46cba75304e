// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/resolve.h"

#include "base/clock.h"
#include "base/sandbox.h"
#include "symbol/reply.h"

#define TIME_LIMIT (30 * SECOND)
#define TIME_PER_OFFSET (MILLISECOND / 10)

static symbol_text take_text(struct symbol_answer *answer, struct cursor *in)
{
	symbol_text number = cursor_below(in, answer->texts.count + 1);

	if (number == answer->texts.count)
		vector_push(&answer->texts, cursor_string(in));
	return number;
}

static void take_folded(struct symbol_answer *answer, struct cursor *in,
			struct symbol_location *location)
{
	location->first_folded = cursor_below(in, answer->folded.count + 1);
	while (answer->folded.count - location->first_folded < location->folded_count &&
	       !in->failed)
		vector_push(&answer->folded, take_text(answer, in));
}

static void take_location(struct symbol_answer *answer, struct cursor *in)
{
	struct symbol_location location = { .name = take_text(answer, in) };

	location.address = cursor_varint(in);
	location.folded_count = cursor_below(in, UINT32_MAX);
	if (location.folded_count)
		take_folded(answer, in, &location);
	vector_push(&answer->locations, location);
}

static void take_chain(struct symbol_answer *answer, struct cursor *in, uint32_t depth)
{
	size_t number = cursor_below(in, answer->locations.count);

	if (in->failed)
		return;
	answer->locations.items[number].first_source = answer->sources.count;
	answer->locations.items[number].depth = depth;
	while (depth-- && !in->failed) {
		struct symbol_source source = { .function = take_text(answer, in) };

		source.file = take_text(answer, in);
		source.line = cursor_varint(in);
		vector_push(&answer->sources, source);
	}
}

static bool decode(struct symbol_answer *answer, size_t count)
{
	struct cursor in = cursor_over(answer->reply.items, answer->reply.count);
	const char *note;

	object_identity_decode(&answer->identity, &in);
	answer->stripped = cursor_varint(&in);
	vector_push(&answer->texts, "");
	for (size_t i = 0; i < count && !in.failed; i++)
		take_location(answer, &in);
	for (uint32_t depth; (depth = cursor_below(&in, UINT16_MAX));)
		take_chain(answer, &in, depth);
	note = cursor_string(&in);
	answer->note = *note ? xstrdup(note) : NULL;
	return !in.failed;
}

const char *symbol_request_run(const struct symbol_request *request,
			       void (*work)(const void *request, struct buffer *reply),
			       struct buffer *reply)
{
	struct sandbox_job job = { work, request, request->files, request->file_count,
				   TIME_LIMIT + request->count * TIME_PER_OFFSET };

	return sandbox_run(&job, reply);
}

/* Returns what went wrong with the parser, or NULL. */
static const char *attempt(const struct symbol_request *request, struct symbol_answer *answer)
{
	const char *failure = symbol_request_run(request, symbol_reply, &answer->reply);

	if (!failure && !answer->reply.count)
		answer->note = xstrdup("it is not a valid ELF file");
	else if (!failure && !decode(answer, request->count))
		failure = "made no sense";
	if (failure)
		symbol_answer_deinit(answer);
	return failure;
}

void symbol_resolve(const struct symbol_request *request, struct symbol_answer *answer)
{
	struct symbol_request bare = { request->files, 1, request->offsets, request->count,
				       .without_dwarf = true };
	const char *failure;

	*answer = (struct symbol_answer){};
	failure = attempt(request, answer);
	if (!failure)
		return;
	if (attempt(&bare, answer))
		answer->note = xasprintf("it has no names, since its parser %s", failure);
	else if (!answer->note)
		answer->note = xasprintf("its debug information is unused, since the parser %s",
					 failure);
}

void symbol_answer_deinit(struct symbol_answer *answer)
{
	free(answer->note);
	vector_deinit(&answer->locations);
	vector_deinit(&answer->sources);
	vector_deinit(&answer->folded);
	vector_deinit(&answer->texts);
	buffer_deinit(&answer->reply);
	*answer = (struct symbol_answer){};
}
