/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts that follow a struct sampdrv_sample: its frames, any copy of its stack, and sections. */
#ifndef WALKER_SAMPLE_H
#define WALKER_SAMPLE_H

#include "base/cursor.h"
#include "uapi/sampdrv_switch.h"

/* A SWITCH_OUT of a thread, to which the caller adds all else that it knows. */
static inline struct sampdrv_sample sample_switch_out(uint32_t pid, uint32_t tid)
{
	return (struct sampdrv_sample){
		.header = { SAMPDRV_RECORD_SWITCH_OUT, SAMPDRV_SAMPLE_KERNEL,
			    sizeof(struct sampdrv_sample) },
		.pid = pid,
		.tid = tid,
		.system_call = SAMPDRV_NO_SYSTEM_CALL,
	};
}

static inline const uint64_t *sample_frames(const struct sampdrv_sample *sample)
{
	return (const uint64_t *)(sample + 1);
}

/* Only for a sample that ends as SAMPDRV_STACK_COPIED. */
static inline const struct sampdrv_stack_copy *sample_copy(const struct sampdrv_sample *sample)
{
	return (const void *)(sample_frames(sample) + sample->kernel_depth + sample->user_depth);
}

/* Most samples have nothing after their frames, and this tells so in a few instructions. */
static inline bool sample_has_more(const struct sampdrv_sample *sample)
{
	return (const char *)sample + sample->header.size > (const char *)sample_copy(sample);
}

/* The payload of the sample's section of @type, which is empty if it has none. */
static inline struct cursor sample_section(const struct sampdrv_sample *sample,
					   enum sampdrv_section_type type)
{
	struct cursor rest = cursor_over(sample, sample->header.size);

	cursor_bytes(&rest, (const char *)sample_copy(sample) - (const char *)sample);
	if (sample->stack_end == SAMPDRV_STACK_COPIED)
		cursor_bytes(&rest, sizeof(struct sampdrv_stack_copy) + sample_copy(sample)->size);
	while (rest.left) {
		struct sampdrv_section section;
		struct cursor payload;

		cursor_copy(&rest, &section, sizeof(section));
		payload = cursor_take(&rest, section.size - sizeof(section));
		if (section.type == type && !rest.failed)
			return payload;
	}
	return (struct cursor){};
}

#endif
