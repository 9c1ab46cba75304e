// SPDX-License-Identifier: GPL-2.0-only
/* Only annotation needs Zydis, so it is loaded on demand: collecting works on hosts without it. */
#include "symbol/disassemble.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/sandbox.h"
#include "base/text.h"
#include "symbol/demangle.h"
#include "symbol/folds.h"
#include "symbol/job.h"

#define TIME_LIMIT (30 * SECOND)
#define MAJOR ((unsigned int)ZYDIS_VERSION_MAJOR(ZYDIS_VERSION))
#define MINOR ((unsigned int)ZYDIS_VERSION_MINOR(ZYDIS_VERSION))

#define ZYDIS_FUNCTION(name) __typeof__(Zydis##name) *name
#define LOAD_FUNCTION(library, name) (zydis.name = dlsym(library, "Zydis" #name))

static struct {
	ZYDIS_FUNCTION(DecoderInit);
	ZYDIS_FUNCTION(DecoderDecodeFull);
	ZYDIS_FUNCTION(FormatterInit);
	ZYDIS_FUNCTION(FormatterSetProperty);
	ZYDIS_FUNCTION(FormatterFormatInstruction);
	ZYDIS_FUNCTION(CalcAbsoluteAddress);
} zydis;

struct lister {
	const struct symbol_request *request;
	struct symbol_file *file;
	ZydisDecoder decoder;
	ZydisFormatter formatter;
	size_t next; /* the first of the request's offsets that is not listed yet */
	struct buffer *out;
};

static bool load_zydis(const char *name)
{
	void *library = dlopen(name, RTLD_NOW);

	return library && LOAD_FUNCTION(library, DecoderInit) &&
	       LOAD_FUNCTION(library, DecoderDecodeFull) && LOAD_FUNCTION(library, FormatterInit) &&
	       LOAD_FUNCTION(library, FormatterSetProperty) &&
	       LOAD_FUNCTION(library, FormatterFormatInstruction) &&
	       LOAD_FUNCTION(library, CalcAbsoluteAddress);
}

static void set_up(struct lister *lister)
{
	static const ZyanUPointer properties[][2] = {
		{ ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
	};
	bool is_32_bit = lister->file->object.header.e_machine == EM_386;

	zydis.DecoderInit(&lister->decoder,
			  is_32_bit ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 :
				      ZYDIS_MACHINE_MODE_LONG_64,
			  is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	zydis.FormatterInit(&lister->formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++)
		zydis.FormatterSetProperty(&lister->formatter, properties[i][0], properties[i][1]);
}

static char *name_of(struct symbol_file *file, struct symbol_place place)
{
	CLEANUP(symbol_folds_deinit) struct symbol_folds folds = {};
	const struct strings *fold;

	symbol_folds_find(&folds, file, NULL, (struct symbol_addresses){ &place.address, 1 });
	fold = map_get(&folds.by_start, place.address);
	return fold ? symbol_fold_label(fold) : symbol_demangle(place.name);
}

/* Where a call or a jump leaves its function for a named one: " <name>". */
static void put_target(struct lister *lister, const ZydisDecodedInstruction *instruction,
		       const ZydisDecodedOperand *operand, uint64_t address)
{
	AUTO_FREE char *name = NULL;
	struct symbol_place place;
	ZyanU64 target;

	if (!instruction->operand_count_visible || operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
	    !operand->imm.is_relative ||
	    !ZYAN_SUCCESS(zydis.CalcAbsoluteAddress(instruction, operand, address, &target)))
		return;
	place = symbol_file_at(lister->file, target);
	if (!place.name || (target != place.address && address - place.address < place.size))
		return;
	name = name_of(lister->file, place);
	if (target == place.address)
		text_append(lister->out, " <%s>", name);
	else
		text_append(lister->out, " <%s+0x%" PRIx64 ">", name,
			    (uint64_t)target - place.address);
}

/* Returns its length, which is at most @room. */
static size_t put_instruction(struct lister *lister, uint64_t offset, uint64_t address,
			      uint64_t room)
{
	struct cursor bytes = object_bytes_at(&lister->file->object, address);
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction instruction;
	char text[256];

	buffer_varint(lister->out, offset);
	buffer_varint(lister->out, address);
	if (!ZYAN_SUCCESS(zydis.DecoderDecodeFull(&lister->decoder, bytes.position,
						  MIN(bytes.left, room), &instruction, operands)) ||
	    !ZYAN_SUCCESS(zydis.FormatterFormatInstruction(
		    &lister->formatter, &instruction, operands, instruction.operand_count_visible,
		    text, sizeof(text), address, NULL))) {
		buffer_string(lister->out, "(bad)");
		return 1;
	}
	buffer_append(lister->out, text, strlen(text));
	put_target(lister, &instruction, operands, address);
	buffer_string(lister->out, "");
	return instruction.length;
}

/* Decoding restarts at each sampled offset, so data among the code cannot put it out of step. */
static uint64_t put_range(struct lister *lister, uint64_t offset, uint64_t end, uint64_t shift)
{
	const struct symbol_request *request = lister->request;

	while (offset < end) {
		while (lister->next < request->count && request->offsets[lister->next] <= offset)
			lister->next++;
		offset += put_instruction(lister, offset, offset + shift,
					  lister->next < request->count ?
						  request->offsets[lister->next] - offset :
						  ZYDIS_MAX_INSTRUCTION_LENGTH);
	}
	return offset;
}

/* Returns the offset up to which all is listed. */
static uint64_t put_function(struct lister *lister, uint64_t reached)
{
	uint64_t offset = lister->request->offsets[lister->next], address, start;
	struct symbol_place place;

	if (!object_address_of(&lister->file->object, offset, &address) || offset > INT64_MAX) {
		lister->next++;
		return reached;
	}
	place = symbol_file_at(lister->file, address);
	if (place.size > SYMBOL_MAX_LISTED_SIZE || address - place.address >= place.size ||
	    address - place.address > offset)
		place = (struct symbol_place){ .address = address, .size = 1 };
	start = offset - (address - place.address);
	return put_range(lister, MIN(MAX(start, reached), offset), start + place.size,
			 address - offset);
}

static void list(const void *context, struct buffer *reply)
{
	const struct symbol_request *request = context;
	CLEANUP(symbol_job_deinit) struct symbol_job job;
	struct lister lister = { request, .out = reply };

	if (!symbol_job_init(&job, request))
		return;
	lister.file = job.file;
	set_up(&lister);
	for (uint64_t reached = 0; lister.next < request->count;)
		reached = put_function(&lister, reached);
}

static bool decode(struct symbol_listing *listing)
{
	struct cursor in = cursor_over(listing->reply.items, listing->reply.count);

	while (in.left) {
		struct symbol_instruction instruction = { .offset = cursor_varint(&in) };

		instruction.address = cursor_varint(&in);
		instruction.text = cursor_string(&in);
		vector_push(&listing->instructions, instruction);
	}
	return !in.failed;
}

void symbol_disassemble(const struct symbol_request *request, struct symbol_listing *listing)
{
	struct sandbox_job job = { list, request, request->files, request->file_count, TIME_LIMIT };
	AUTO_FREE char *library = xasprintf("libZydis.so.%u.%u", MAJOR, MINOR);
	const char *failure;

	*listing = (struct symbol_listing){};
	if (!load_zydis(library)) {
		listing->problem = xasprintf("%s cannot be loaded; install libzydis%u.%u", library,
					     MAJOR, MINOR);
		return;
	}
	failure = sandbox_run(&job, &listing->reply) ?: (decode(listing) ? NULL : "made no sense");
	if (failure) {
		symbol_listing_deinit(listing);
		listing->problem = xasprintf("its parser %s", failure);
	} else if (!listing->instructions.count) {
		listing->problem = xstrdup("its file loads no code there");
	}
}

void symbol_listing_deinit(struct symbol_listing *listing)
{
	free(steal(listing->problem));
	vector_deinit(&listing->instructions);
	buffer_deinit(&listing->reply);
}
