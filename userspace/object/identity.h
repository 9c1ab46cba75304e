/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What ties an ELF file to the files that hold its debug information: its build id, its debug link,
 * and the id of the file that dwz made.
 */
#ifndef OBJECT_IDENTITY_H
#define OBJECT_IDENTITY_H

#include <limits.h>

#include "base/buffer.h"
#include "object/object.h"

#define OBJECT_MAX_ID_LENGTH 128

/* A text is "" if the file has none. Ids are lower-case hexadecimal, of at least four digits. */
struct object_identity {
	char build_id[OBJECT_MAX_ID_LENGTH + 1];
	char shared_id[OBJECT_MAX_ID_LENGTH + 1]; /* of the file of DWARF that dwz split off */
	char link[NAME_MAX + 1]; /* the name in .gnu_debuglink, which has no slash */
	uint32_t link_crc;
	bool has_symbols; /* a .symtab */
	bool has_dwarf;
	bool has_split_units; /* as a .dwo or .dwp file does */
};

/* For use inside a sandbox. */
void object_identity_init(struct object_identity *identity, const struct object *object);

/* Carry an identity out of a sandbox. Decoding drops whatever breaks the rules above. */
void object_identity_encode(const struct object_identity *identity, struct buffer *out);
void object_identity_decode(struct object_identity *identity, struct cursor *in);

/* Runs @work in a sandbox, with a pointer to @fd. Returns its @reply, or nothing if it failed. */
struct cursor object_parse_sandboxed(void (*work)(const void *, struct buffer *), int fd,
				     struct buffer *reply);

/* These parse @fd in a sandbox of their own. They are false if it is no valid ELF file. */
bool object_identify(int fd, struct object_identity *identity);
bool object_has_crc(int fd, uint32_t crc);

/* Lists, in a sandbox, the 8-byte ids of the split units in @fd. They lie in the empty @reply. */
struct cursor object_split_ids(int fd, struct buffer *reply);

#endif
