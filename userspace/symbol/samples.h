/* SPDX-License-Identifier: GPL-2.0-only */
/* A request's offsets as addresses, in the order that DWARF is searched in. For use inside a sandbox. */
#ifndef SYMBOL_SAMPLES_H
#define SYMBOL_SAMPLES_H

#include "symbol/resolve.h"
#include "symbol/units.h"

struct symbol_samples {
	struct symbol_addresses addresses; /* of the offsets that are loaded */
	size_t *numbers; /* of those offsets in the request */
};

void symbol_samples_init(struct symbol_samples *samples, const struct symbol_request *request,
			 const struct object *object);
void symbol_samples_deinit(struct symbol_samples *samples);

#endif
