// SPDX-License-Identifier: GPL-2.0-only
#include "object/go.h"

#include "object/dynamic.h"

#define MAGIC_1_2 0xfffffffb
#define MAGIC_1_16 0xfffffffa
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* After the magic number: two zeros, and the size of the smallest x86 instruction. */
#define SIGNATURE "\xff\xff\xff\0\0\1"
#define SIGNATURE_SIZE 6
#define HEADER_SIZE 8

/* In the runtime's moduledata, which starts with the addresses of the table and of its names. */
#define LOWEST_ADDRESS_WORD 20

static size_t index_word_size(const struct object_go *go)
{
	return go->layout == GO_1_18 ? sizeof(uint32_t) : go->pointer_size;
}

static uint64_t address_of(const struct object_go *go, size_t function)
{
	return go->text + cursor_item(go->index, index_word_size(go), 2 * function);
}

static void read_first_layout(struct object_go *go, struct cursor table, struct cursor in)
{
	go->functions = go->names = go->files = go->programs = table;
	go->index = in;
	in = cursor_from(in, (2 * go->function_count + 1) * go->pointer_size);
	go->unit_files = cursor_from(table, cursor_u32(&in));
}

static void read_layout(struct object_go *go, struct cursor table, struct cursor in)
{
	struct cursor *parts[] = { &go->names, &go->unit_files, &go->files, &go->programs,
				   &go->functions };

	cursor_fixed(&in, go->pointer_size); /* the number of files */
	if (go->layout == GO_1_18)
		go->text = cursor_fixed(&in, go->pointer_size);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = cursor_from(table, cursor_fixed(&in, go->pointer_size));
	go->index = go->functions;
}

/* Data may happen to start like a table, but it will not go on like one. */
static bool is_valid(const struct object_go *go)
{
	if (!go->function_count || go->function_count >= go->index.left / index_word_size(go) / 2)
		return false;
	for (size_t i = 0; i < go->function_count; i++)
		if (address_of(go, i) > address_of(go, i + 1))
			return false;
	return address_of(go, 0) < address_of(go, go->function_count);
}

static bool read_table(struct object_go *go, struct cursor table)
{
	struct cursor in = table;
	uint32_t magic = cursor_u32(&in);

	*go = (struct object_go){ .pointer_size = cursor_u32(&in) >> 24 };
	if (go->pointer_size != sizeof(uint32_t) && go->pointer_size != sizeof(uint64_t))
		return false;
	go->function_count = cursor_fixed(&in, go->pointer_size);
	go->layout = magic == MAGIC_1_2 ? GO_1_2 : magic == MAGIC_1_16 ? GO_1_16 : GO_1_18;
	go->has_start_lines = magic == MAGIC_1_20;
	if (magic == MAGIC_1_2)
		read_first_layout(go, table, in);
	else if (magic == MAGIC_1_16 || magic == MAGIC_1_18 || magic == MAGIC_1_20)
		read_layout(go, table, in);
	go->names = cursor_strings(go->names);
	go->files = cursor_strings(go->files);
	return is_valid(go);
}

struct pointer {
	uint64_t address;
	uint64_t value;
};

static void apply_relocation(void *context, const GElf_Rela *relocation)
{
	struct pointer *pointer = context;

	if (relocation->r_offset == pointer->address &&
	    GELF_R_TYPE(relocation->r_info) == R_X86_64_RELATIVE)
		pointer->value = relocation->r_addend;
}

static uint64_t text_from_runtime(const struct object_go *go, const struct object *object,
				  uint64_t table)
{
	uint64_t names = table + (go->names.position - object_bytes_at(object, table).position);
	size_t size = go->pointer_size;

	vector_for_each(load, &object->loads) {
		struct cursor in = object_bytes_at(object, roundup(load->p_vaddr, size));

		for (; load->p_flags & PF_W && in.left; cursor_bytes(&in, size))
			if (cursor_item(in, size, 0) == table && cursor_item(in, size, 1) == names)
				return cursor_item(in, size, LOWEST_ADDRESS_WORD) -
				       address_of(go, 0);
	}
	return 0;
}

/* Some linkers leave the table's address of the text to a relocation, and the latest Go omits it. */
static bool find_text(struct object_go *go, const struct object *object, uint64_t table)
{
	struct pointer pointer = { table + HEADER_SIZE + 2 * go->pointer_size, 0 };

	if (go->layout != GO_1_18 || go->text)
		return true;
	object_visit_relocations(object, apply_relocation, &pointer);
	go->text = pointer.value ?: text_from_runtime(go, object, table);
	return go->text;
}

static bool try_address(struct object_go *go, const struct object *object, uint64_t address)
{
	return read_table(go, object_bytes_at(object, address)) && find_text(go, object, address);
}

static bool search_segment(struct object_go *go, const struct object *object, uint64_t address)
{
	struct cursor bytes = object_bytes_at(object, address), rest = cursor_from(bytes, 1);
	const uint8_t *found;

	while (rest.left && (found = memmem(rest.position, rest.left, SIGNATURE, SIGNATURE_SIZE))) {
		if (try_address(go, object, address + (found - bytes.position) - 1))
			return true;
		rest = cursor_from(bytes, found - bytes.position + 1);
	}
	return false;
}

/* A C linker may merge the table's section into another. */
static bool find_table(struct object_go *go, const struct object *object)
{
	GElf_Shdr header;

	if (object_section(object, ".gopclntab", &header).left ||
	    object_section(object, ".data.rel.ro.gopclntab", &header).left)
		return try_address(go, object, header.sh_addr);
	if (object_has_sections(object) && !object_has_section(object, ".noptrdata"))
		return false;
	vector_for_each(load, &object->loads)
		if (search_segment(go, object, load->p_vaddr))
			return true;
	return false;
}

void object_go_init(struct object_go *go, const struct object *object)
{
	if (!find_table(go, object))
		*go = (struct object_go){};
}

void object_go_get(const struct object_go *go, size_t number, struct object_go_function *function)
{
	size_t size = index_word_size(go);
	struct cursor in = cursor_from(go->functions, cursor_item(go->index, size, 2 * number + 1));

	*function = (struct object_go_function){ .address = address_of(go, number) };
	function->room = address_of(go, number + 1) - function->address;
	cursor_fixed(&in, size); /* that address again */
	function->name = cursor_string_at(go->names, cursor_u32(&in));
	cursor_bytes(&in, 2 * sizeof(uint32_t)); /* about its arguments and defers */
	function->size_program = cursor_u32(&in);
	function->file_program = cursor_u32(&in);
	function->line_program = cursor_u32(&in);
	cursor_u32(&in); /* the number of further programs */
	if (go->layout != GO_1_2) {
		function->unit = cursor_u32(&in);
		cursor_bytes(&in, go->has_start_lines * sizeof(uint32_t) + 1); /* and its kind */
		function->flags = cursor_u8(&in);
	}
	if (in.failed)
		function->name = "";
}

struct object_go_program object_go_program(const struct object_go *go, uint32_t place)
{
	return (struct object_go_program){ place ? cursor_from(go->programs, place) :
						   cursor_over(NULL, 0),
					   -1 };
}

/* A step is a change of the value, and the number of bytes for which the new value holds. */
bool object_go_program_step(struct object_go_program *program)
{
	uint32_t change = cursor_varint(&program->in);

	if (!change && program->end)
		return false;
	program->value = (int32_t)((uint32_t)program->value + ((change >> 1) ^ -(change & 1)));
	program->end += cursor_varint(&program->in);
	return !program->in.failed;
}

/* The value at @distance into the function, or -1. */
static int32_t evaluate(const struct object_go *go, uint32_t place, uint64_t distance)
{
	for (struct object_go_program program = object_go_program(go, place);
	     object_go_program_step(&program);)
		if (distance < program.end)
			return program.value;
	return -1;
}

/* The index has no sizes, and C code may follow a function; but its lines end where it does. */
bool object_go_find(const struct object_go *go, uint64_t address,
		    struct object_go_function *function)
{
	size_t count = go->function_count;

	if (!count || address < address_of(go, 0) || address >= address_of(go, count))
		return false;
	object_go_get(go, count_leading(i, count, address_of(go, i) <= address) - 1, function);
	return *function->name &&
	       evaluate(go, function->line_program, address - function->address) >= 0;
}

uint32_t object_go_line(const struct object_go *go, const struct object_go_function *function,
			uint64_t address, const char **file)
{
	int32_t number = evaluate(go, function->file_program, address - function->address);
	int32_t line = evaluate(go, function->line_program, address - function->address);

	if (number < 0 || line < 0)
		return 0;
	*file = cursor_string_at(go->files, cursor_item(go->unit_files, sizeof(uint32_t),
							(uint64_t)function->unit + number));
	return **file ? line : 0;
}
