// SPDX-License-Identifier: GPL-2.0-only
#include "object/eh_frame.h"

#include <dwarf.h>

#define FORMAT_MASK 0x0f
#define INDEX_HEADER_SIZE 4
#define MAX_AUGMENTATION_LENGTH 16
#define MAX_COMMON_COUNT (1 << 20)

/* It is run for every entry that shares it. */
#define MAX_COMMON_PROGRAM_SIZE 512

static uint64_t take_encoded(const struct object_frames *frames, struct cursor *in,
			     uint8_t encoding)
{

	uint8_t format = encoding & FORMAT_MASK;

	switch (format) {
	case DW_EH_PE_absptr:
		return cursor_fixed(in, frames->pointer_size);
	case DW_EH_PE_uleb128:
		return cursor_varint(in);
	case DW_EH_PE_sleb128:
		return cursor_signed_varint(in);
	case DW_EH_PE_udata2 ... DW_EH_PE_udata8:
		return cursor_fixed(in, 2U << (format - DW_EH_PE_udata2));
	case DW_EH_PE_sdata2 ... DW_EH_PE_sdata8:
		return cursor_signed_fixed(in, 2U << (format - DW_EH_PE_sdata2));
	default:
		cursor_bytes(in, SIZE_MAX);
		return 0;
	}
}

uint64_t object_frames_take_address(const struct object_frames *frames, struct cursor *in,
				    uint8_t encoding)
{
	uint64_t here = frames->address + (in->position - frames->bytes.position);
	uint64_t value = take_encoded(frames, in, encoding);

	if (value && (encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
		return here + value;
	return encoding & ~FORMAT_MASK ? 0 : value;
}

struct entry {
	struct cursor body;
	bool is_empty;
	bool is_common;
	uint64_t common_offset;
};

static struct entry take_entry(const struct object_frames *frames, struct cursor *in)
{
	uint32_t length = cursor_u32(in);
	bool is_wide = length == UINT32_MAX;
	struct cursor body = cursor_take(in, is_wide ? cursor_u64(in) : length);
	uint64_t offset, id;

	if (!body.left)
		return (struct entry){ .is_empty = true };
	offset = body.position - frames->bytes.position;
	id = is_wide && frames->is_debug ? cursor_u64(&body) : cursor_u32(&body);
	if (frames->is_debug)
		return (struct entry){ body, false, id == (is_wide ? UINT64_MAX : UINT32_MAX), id };
	return (struct entry){ body, false, !id, offset - id };
}

static bool read_augmentation(const struct object_frames *frames, struct cursor in,
			      const char *letters, struct object_frame_common *common)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			common->encoding = cursor_u8(&in);
		else if (*letters == 'P')
			take_encoded(frames, &in, cursor_u8(&in));
		else if (*letters == 'L')
			cursor_u8(&in);
		else if (*letters == 'S')
			common->is_signal = true;
		else
			return !in.failed && !strchr(letters, 'R');
	}
	return !in.failed;
}

static bool read_common(const struct object_frames *frames, struct cursor in,
			struct object_frame_common *common)
{
	uint8_t version = cursor_u8(&in);
	const char *letters;

	if (!in.left || !memchr(in.position, 0, MIN(in.left, MAX_AUGMENTATION_LENGTH)))
		return false;
	letters = cursor_string(&in);
	if (version >= 4 && (cursor_u8(&in) != frames->pointer_size || cursor_u8(&in)))
		return false;
	common->code_alignment = cursor_varint(&in);
	common->data_alignment = cursor_signed_varint(&in);
	common->return_register = version == 1 ? cursor_u8(&in) : cursor_varint(&in);
	common->is_augmented = *letters == 'z';
	common->is_signal = !strcmp(letters, "S");
	if (common->is_augmented ? !read_augmentation(frames, cursor_take(&in, cursor_varint(&in)),
						      letters + 1, common) :
				   *letters && !common->is_signal)
		return false;
	common->program = in;
	return !in.failed && in.left <= MAX_COMMON_PROGRAM_SIZE;
}

static const struct object_frame_common *find_common(struct object_frames *frames, uint64_t offset)
{
	struct object_frame_common *known = map_get(&frames->commons, offset), common = {};
	struct cursor rest = cursor_from(frames->bytes, offset);
	struct entry entry;

	if (known || frames->commons.count >= MAX_COMMON_COUNT)
		return known;
	entry = take_entry(frames, &rest);
	if (!entry.is_common || !read_common(frames, entry.body, &common))
		return NULL;
	known = xmemdup(&common, sizeof(common));
	map_put(&frames->commons, offset, known);
	return known;
}

static bool read_frame(struct object_frames *frames, struct entry entry, struct object_frame *frame)
{
	struct cursor *in = &entry.body;

	frame->common = find_common(frames, entry.common_offset);
	if (!frame->common)
		return false;
	frame->address = object_frames_take_address(frames, in, frame->common->encoding);
	frame->size = take_encoded(frames, in, frame->common->encoding);
	if (frame->common->is_augmented)
		cursor_bytes(in, cursor_varint(in));
	frame->program = *in;
	return !in->failed && frame->address && frame->size;
}

void object_frames_visit(struct object_frames *frames, object_frame_visitor *visit, void *context)
{
	for (struct cursor rest = frames->bytes; rest.left;) {
		struct entry entry = take_entry(frames, &rest);
		struct object_frame frame;

		if (entry.is_empty && frames->is_open_ended)
			break;
		if (!entry.is_empty && !entry.is_common && read_frame(frames, entry, &frame))
			visit(context, &frame);
	}
}

/* Without section headers, the index that the unwinder uses tells where the entries start. */
static void find_through_index(struct object_frames *frames, const struct object *object)
{
	GElf_Phdr index;
	struct cursor in;
	const uint8_t *header;

	if (!object_segment(object, PT_GNU_EH_FRAME, &index))
		return;
	in = object_bytes_at(object, index.p_vaddr);
	header = cursor_bytes(&in, INDEX_HEADER_SIZE);
	if (!header || (header[1] & ~FORMAT_MASK) != DW_EH_PE_pcrel)
		return;
	frames->address = index.p_vaddr + INDEX_HEADER_SIZE + take_encoded(frames, &in, header[1]);
	frames->bytes = object_bytes_at(object, frames->address);
	frames->is_open_ended = true;
}

static size_t pointer_size_of(const struct object *object)
{
	return object->header.e_ident[EI_CLASS] == ELFCLASS32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

void object_frames_init(struct object_frames *frames, const struct object *object)
{
	GElf_Shdr header = {};
	struct cursor section = object_section(object, ".eh_frame", &header);

	*frames = (struct object_frames){ section, header.sh_addr, pointer_size_of(object) };
	if (!section.left)
		find_through_index(frames, object);
}

void object_frames_init_debug(struct object_frames *frames, const struct object *object)
{
	*frames = (struct object_frames){ .pointer_size = pointer_size_of(object),
					  .is_debug = true };
	frames->bytes = object_debug_section(object, "frame", &frames->unpacked);
}

void object_frames_deinit(struct object_frames *frames)
{
	map_free_values(&frames->commons);
	buffer_deinit(&frames->unpacked);
}
