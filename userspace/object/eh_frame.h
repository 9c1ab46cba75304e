/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads the call frame information in .eh_frame, which stripping leaves in place, and in
 * .debug_frame. It splits a section into its CIEs and FDEs, and does not run their programs.
 */
#ifndef OBJECT_EH_FRAME_H
#define OBJECT_EH_FRAME_H

#include "base/map.h"
#include "object/object.h"

struct object_frames {
	struct cursor bytes;
	uint64_t address;
	size_t pointer_size;
	bool is_debug;
	bool is_open_ended; /* other data follows the first empty entry */
	struct map commons; /* by offset */
	struct buffer unpacked;
};

/* What entries share: a CIE. */
struct object_frame_common {
	struct cursor program;
	uint64_t code_alignment;
	int64_t data_alignment;
	uint64_t return_register;
	uint8_t encoding; /* of addresses */
	bool is_augmented;
	bool is_signal;
};

/* An FDE. It points into the struct object_frames. */
struct object_frame {
	uint64_t address;
	uint64_t size;
	const struct object_frame_common *common;
	struct cursor program;
};

typedef void object_frame_visitor(void *context, const struct object_frame *frame);

/* A file without the section has no entries. */
void object_frames_init(struct object_frames *frames, const struct object *object);
void object_frames_init_debug(struct object_frames *frames, const struct object *object);
void object_frames_deinit(struct object_frames *frames);

/* Visits the entries in the file's order, but for those that are malformed, empty or discarded. */
void object_frames_visit(struct object_frames *frames, object_frame_visitor *visit, void *context);

/* Reads an address from @in, which lies within @frames. 0 if there is none. */
uint64_t object_frames_take_address(const struct object_frames *frames, struct cursor *in,
				    uint8_t encoding);

#endif
