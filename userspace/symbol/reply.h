/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sandbox's side of symbol_resolve(). Its reply is empty for a file that is no valid ELF file,
 * and otherwise has, in numbers and strings:
 *
 *	the file's identity, and whether it is stripped
 *	for each offset: a text, an address, and how many functions were folded there; if any, the
 *	place of the first in the list of all such, and at the first use of that place their texts
 *	for each offset that has sources: their count, the offset's number, and for each source
 *	two texts and a line
 *	a 0, and a note or ""
 *
 * A text is its number. The first use of a number is followed by the string.
 */
#ifndef SYMBOL_REPLY_H
#define SYMBOL_REPLY_H

#include "symbol/resolve.h"

/* @request is a struct symbol_request. */
void symbol_reply(const void *request, struct buffer *reply);

#endif
