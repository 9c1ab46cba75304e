/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding which parts of some memory have the very bytes that a file would have there. This reads a
 * container's files and memory, so it runs only in a helper process: see copier.h.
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
 * Answers requests for a range in a process. A reply that is `hopeless` is final, and any descriptor
 * with it has the matches, in order. Otherwise the process could not be looked into.
 */
void text_compare_serve(int channel, const void *directory);

#endif
