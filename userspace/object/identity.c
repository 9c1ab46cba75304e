// SPDX-License-Identifier: GPL-2.0-only
#include "object/identity.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/sandbox.h"
#include "object/split.h"

#define MIN_ID_LENGTH 4
#define TIME_LIMIT (20 * SECOND)

static void format_id(char text[static OBJECT_MAX_ID_LENGTH + 1], const uint8_t *id, ssize_t size)
{
	for (ssize_t i = 0; i < size && size <= OBJECT_MAX_ID_LENGTH / 2; i++)
		snprintf(text + 2 * i, 3, "%02x", id[i]);
}

void object_identity_init(struct object_identity *identity, const struct object *object)
{
	GElf_Shdr header;
	struct cursor shared = object_section(object, ".gnu_debugaltlink", &header);
	const void *id = NULL;
	ssize_t id_size = dwelf_elf_gnu_build_id(object->elf, &id);

	*identity = (struct object_identity){ .has_symbols = object_has_section(object, ".symtab"),
					      .has_dwarf = object_has_dwarf(object),
					      .has_split_units = object_has_split_units(object) };
	format_id(identity->build_id, id, id_size);
	cursor_string(&shared); /* its path */
	format_id(identity->shared_id, shared.position, (ssize_t)shared.left);
	snprintf(identity->link, sizeof(identity->link), "%s",
		 dwelf_elf_gnu_debuglink(object->elf, &identity->link_crc) ?: "");
}

void object_identity_encode(const struct object_identity *identity, struct buffer *out)
{
	buffer_string(out, identity->build_id);
	buffer_string(out, identity->shared_id);
	buffer_string(out, identity->link);
	buffer_varint(out, identity->link_crc);
	buffer_varint(out, identity->has_symbols);
	buffer_varint(out, identity->has_dwarf);
	buffer_varint(out, identity->has_split_units);
}

static void decode_id(char id[static OBJECT_MAX_ID_LENGTH + 1], struct cursor *in)
{
	const char *text = cursor_string(in);
	size_t length = strspn(text, "0123456789abcdef");

	if (!text[length] && length >= MIN_ID_LENGTH && length <= OBJECT_MAX_ID_LENGTH)
		memcpy(id, text, length + 1);
}

void object_identity_decode(struct object_identity *identity, struct cursor *in)
{
	const char *link;

	*identity = (struct object_identity){};
	decode_id(identity->build_id, in);
	decode_id(identity->shared_id, in);
	link = cursor_string(in);
	snprintf(identity->link, sizeof(identity->link), "%s", strchr(link, '/') ? "" : link);
	identity->link_crc = cursor_varint(in);
	identity->has_symbols = cursor_varint(in);
	identity->has_dwarf = cursor_varint(in);
	identity->has_split_units = cursor_varint(in);
}

static void identify(const void *fd, struct buffer *reply)
{
	CLEANUP(object_deinit) struct object object;
	struct object_identity identity;

	if (!object_init(&object, *(const int *)fd))
		return;
	object_identity_init(&identity, &object);
	object_identity_encode(&identity, reply);
}

static void checksum(const void *fd, struct buffer *reply)
{
	CLEANUP(object_deinit) struct object object;

	if (object_init(&object, *(const int *)fd))
		buffer_varint(reply, crc32_z(0, object.bytes.position, object.bytes.left));
}

static void list_split_ids(const void *fd, struct buffer *reply)
{
	CLEANUP(object_splits_deinit) struct object_splits splits = {};

	object_splits_add(&splits, *(const int *)fd);
	object_splits_index(&splits);
	map_for_each(slot, &splits.units)
		buffer_append(reply, &slot->key, sizeof(slot->key));
}

struct cursor object_parse_sandboxed(void (*work)(const void *, struct buffer *), int fd,
				     struct buffer *reply)
{
	if (sandbox_run(&(struct sandbox_job){ work, &fd, &fd, 1, TIME_LIMIT }, reply))
		reply->count = 0;
	return cursor_over(reply->items, reply->count);
}

bool object_identify(int fd, struct object_identity *identity)
{
	CLEANUP(buffer_deinit) struct buffer reply = {};
	struct cursor in = object_parse_sandboxed(identify, fd, &reply);

	object_identity_decode(identity, &in);
	return !in.failed;
}

bool object_has_crc(int fd, uint32_t crc)
{
	CLEANUP(buffer_deinit) struct buffer reply = {};
	struct cursor in = object_parse_sandboxed(checksum, fd, &reply);

	return cursor_varint(&in) == crc && !in.failed;
}

struct cursor object_split_ids(int fd, struct buffer *reply)
{
	return object_parse_sandboxed(list_split_ids, fd, reply);
}
