/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some programs replace their code with a copy in anonymous memory at the same address, to have it
 * on huge pages. A sampler flags memory that lies where a file's code belongs. It gets that file's
 * names and unwind table only once a worker has found the file's bytes in it, and samples that
 * touch it wait for that.
 */
#ifndef RECORD_TEXT_COPIES_H
#define RECORD_TEXT_COPIES_H

#include "record/stacks.h"

struct text_copies {
	struct tasks *tasks;
	struct copier comparer; /* whose service is text_compare_serve() */
};

/* The innermost mapping on the sample's user @stack that is yet to be verified, or NULL. */
const struct mapping *text_copies_find(const struct user_stack *stack,
				       const struct sampdrv_sample *sample);

/*
 * For such a mapping: returns the module that @sample is to wait for. If that is NULL, @space now has
 * whatever can be known there, and any walk through it is to be repeated.
 */
struct module *text_copies_verify(struct text_copies *copies, struct space *space,
				  const struct mapping *mapping,
				  const struct sampdrv_sample *sample);

/* The driver has copied the stack of @sample, perhaps for not knowing what has been verified. */
void text_copies_tell_driver(struct sampler *sampler, struct space *space,
			     const struct sampdrv_sample *sample);

/* Moves the comparing on. Returns whether any attempt has ended. */
bool text_copies_collect(struct text_copies *copies);

#endif
