/* SPDX-License-Identifier: GPL-2.0-only */
/* Quotes words for a POSIX shell. */
#ifndef REMOTE_QUOTE_H
#define REMOTE_QUOTE_H

#include "base/memory.h"

/* What a shell reads as the one word @word, to be freed. A plain word stays as it is. */
NEVER_NULL char *quote_for_shell(const char *word);

#endif
