/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A request as the sandbox sees it: its files are open, and its offsets are turned into addresses
 * and sorted, which is the order in which DWARF is searched. For use inside a sandbox.
 */
#ifndef SYMBOL_JOB_H
#define SYMBOL_JOB_H

#include "symbol/resolve.h"
#include "symbol/units.h"

struct symbol_job {
	const struct symbol_request *request;
	struct symbol_file *file;
	struct symbol_units units;
	struct symbol_addresses addresses; /* of the offsets that the file loads */
	size_t *numbers; /* for each address, the index of its offset in the request */
};

/* False unless the request's first file is an ELF file that can be loaded. Deinit @job either way. */
bool symbol_job_init(struct symbol_job *job, const struct symbol_request *request);
void symbol_job_deinit(struct symbol_job *job);

#endif
