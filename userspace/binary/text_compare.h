/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some programs copy their code from its file into anonymous memory, for instance to get huge
 * pages. This finds the parts of such memory whose bytes equal those of a file, so that they can be
 * named from it. It reads a container's files and memory, so it runs only in the worker of
 * copier.h.
 */
#ifndef BINARY_TEXT_COMPARE_H
#define BINARY_TEXT_COMPARE_H

#include "binary/copy.h"

#define TEXT_MAX_MATCHES 64

struct text_match {
	struct sampdrv_mapping mapping; /* as if the file were mapped there */
	char path[PATH_MAX];
};

/*
 * Answers requests for a range in a process. A reply that is `hopeless` is final, and any
 * descriptor with it has the matches, in order. Otherwise the process could not be looked into.
 */
void text_compare_serve(int channel, const void *directory);

#endif
