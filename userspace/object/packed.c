// SPDX-License-Identifier: GPL-2.0-only
/* The compressed parts of a file that libelf does not unpack by itself. */
#include <endian.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "base/buffer.h"
#include "base/text.h"
#include "object/object.h"

#define COMPRESSED_BY_ZSTD 2
#define MAX_EMBEDDED_SIZE (256 << 20)
#define MAX_SECTION_SIZE (256 << 20)
#define STEP_SIZE (256 << 10)
/* A block of one byte over and over. zlib gets less far. */
#define MAX_RATIO (ZSTD_BLOCKSIZE_MAX / 4)

static bool unpack_xz(struct cursor packed, struct buffer *out)
{
	lzma_stream stream = { .next_in = packed.position, .avail_in = packed.left };
	lzma_ret status = lzma_stream_decoder(&stream, MAX_EMBEDDED_SIZE, 0);

	while (status == LZMA_OK && out->count < MAX_EMBEDDED_SIZE) {
		vector_reserve(out, STEP_SIZE);
		stream.next_out = out->items + out->count;
		stream.avail_out = STEP_SIZE;
		status = lzma_code(&stream, LZMA_FINISH);
		out->count += STEP_SIZE - stream.avail_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

bool object_init_embedded(struct object *object, const struct object *outer)
{
	CLEANUP(buffer_deinit) struct buffer bytes = {};
	GElf_Shdr header;
	struct cursor packed = object_section(outer, ".gnu_debugdata", &header);

	*object = (struct object){};
	return packed.left && unpack_xz(packed, &bytes) &&
	       object_init_memory(object, steal(bytes.items), bytes.count);
}

/* Makes libelf hand out the unpacked bytes, and returns whether it does. */
static bool unpack_zstd(struct object *object, Elf_Scn *section)
{
	size_t skipped = gelf_fsize(object->elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *data = elf_getdata(section, NULL);
	AUTO_FREE void *bytes = NULL;
	GElf_Chdr header;

	if (!data || !gelf_getchdr(section, &header) || header.ch_type != COMPRESSED_BY_ZSTD ||
	    header.ch_size / MAX_RATIO > data->d_size)
		return false;
	bytes = malloc(header.ch_size);
	if (!bytes || ZSTD_decompress(bytes, header.ch_size, (char *)data->d_buf + skipped,
				      data->d_size - skipped) != header.ch_size)
		return false;
	data->d_buf = bytes;
	data->d_size = header.ch_size;
	data->d_type = ELF_T_BYTE;
	vector_push(&object->unpacked, steal(bytes));
	return true;
}

/* libdw unpacks every section that it knows when it opens a file, and these are large. */
static bool is_needless(const char *name)
{
	static const char *const prefixes[] = { ".debug_loc", ".debug_mac", ".debug_pub",
						".debug_frame", ".debug_aranges" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_starts_with(name, prefixes[i]))
			return true;
	return false;
}

void object_prepare_dwarf(struct object *object)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(object->elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
			continue;
		if (is_needless(elf_strptr(object->elf, names, header.sh_name) ?: ""))
			header.sh_type = SHT_NOBITS;
		else if (unpack_zstd(object, section))
			header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
		gelf_update_shdr(section, &header);
	}
}

struct cursor object_dwarf_section(const struct object *object, const char *name)
{
	AUTO_FREE char *usual = xasprintf(".debug_%s", name), *old = xasprintf(".zdebug_%s", name);
	GElf_Shdr header;
	Elf_Scn *section = object_find_section(object, usual, &header) ?:
				   object_find_section(object, old, &header);

	return object_data_bytes(elf_getdata(section, NULL));
}

static struct cursor unpack(struct cursor packed, uint32_t method, size_t size, struct buffer *out)
{
	if (packed.failed || size > MAX_SECTION_SIZE || size / MAX_RATIO > packed.left)
		return cursor_over(NULL, 0);
	vector_reserve(out, size);
	if (method == COMPRESSED_BY_ZSTD ?
		    ZSTD_decompress(out->items, size, packed.position, packed.left) == size :
		    method == ELFCOMPRESS_ZLIB &&
			    uncompress(out->items, &size, packed.position, packed.left) == Z_OK)
		out->count = size;
	return cursor_over(out->items, out->count);
}

struct cursor object_debug_section(const struct object *object, const char *name,
				   struct buffer *unpacked)
{
	AUTO_FREE char *usual = xasprintf(".debug_%s", name), *old = xasprintf(".zdebug_%s", name);
	GElf_Shdr header;
	struct cursor in = object_section(object, usual, &header);
	GElf_Chdr packing = { .ch_type = ELFCOMPRESS_ZLIB };

	if (in.left && !(header.sh_flags & SHF_COMPRESSED))
		return in;
	if (!in.left) {
		in = object_section(object, old, &header);
		cursor_bytes(&in, strlen("ZLIB"));
		packing.ch_size = be64toh(cursor_u64(&in));
	} else if (gelf_getchdr(object_find_section(object, usual, &header), &packing)) {
		cursor_bytes(&in, gelf_fsize(object->elf, ELF_T_CHDR, 1, EV_CURRENT));
	}
	return unpack(in, packing.ch_type, packing.ch_size, unpacked);
}
