/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The optional parts of a stored sample. Each section is a type, a size and that many bytes, so a
 * reader passes over the types that it does not know. Samples without any cost nothing more.
 */
#ifndef RESULT_SECTIONS_H
#define RESULT_SECTIONS_H

#include "base/buffer.h"
#include "base/cursor.h"

/* Of all the sections of one sample. */
#define RESULT_MAX_SECTIONS_SIZE (64 << 10)

/* A chunk's records are laid out in the same way. */
static inline void result_section_add(struct buffer *sections, uint64_t type, const void *bytes,
				      size_t size)
{
	buffer_varint(sections, type);
	buffer_varint(sections, size);
	buffer_append(sections, bytes, size);
}

/* Takes the next section, and returns its type; or 0, which is no type, if it is cut short. */
static inline uint64_t result_section_take(struct cursor *sections, struct cursor *bytes)
{
	uint64_t type = cursor_varint(sections);

	*bytes = cursor_take(sections, cursor_varint(sections));
	return sections->failed ? 0 : type;
}

/* Returns whether there is a section of @type, and sets @bytes to the first. */
static inline bool result_section_find(struct cursor sections, uint64_t type, struct cursor *bytes)
{
	while (sections.left)
		if (result_section_take(&sections, bytes) == type)
			return true;
	return false;
}

#endif
