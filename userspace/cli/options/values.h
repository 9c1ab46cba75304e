/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the numbers that options take. @what names the option in an error, as the user does. */
#ifndef CLI_OPTIONS_VALUES_H
#define CLI_OPTIONS_VALUES_H

#include "base/error.h"

/* A NULL @text, of an option that is not given, leaves *@number alone. */
MUST_CHECK struct error *value_whole(const char *what, const char *text, uint64_t least,
				     uint64_t most, uint64_t *number);

/* A number, in @unit nanoseconds unless us, ms, s, m, h or d follows it. */
MUST_CHECK struct error *value_time(const char *what, const char *text, uint64_t unit,
				    uint64_t *time);

/*
 * A time in seconds from @least to @most, where @remedy says so. A NULL @text leaves *@time alone.
 */
MUST_CHECK struct error *value_time_within(const char *what, const char *text, uint64_t least,
					   uint64_t most, const char *remedy, uint64_t *time);

/* BEGIN:END, in seconds or with units. Left out, they are 0 and UINT64_MAX. */
MUST_CHECK struct error *value_time_range(const char *what, const char *text, uint64_t *begin,
					  uint64_t *end);

/* A number of kilobytes, unless K or M follows it. The size is in bytes. */
MUST_CHECK struct error *value_size(const char *what, const char *text, uint64_t *size);

/* Likewise, of megabytes unless K, M or G follows it. */
MUST_CHECK struct error *value_megabytes(const char *what, const char *text, uint64_t *size);

/* Finds @text among @names, which end with NULL, in any letter case. @noun says what they are. */
MUST_CHECK struct error *value_choose(const char *noun, const char *const *names, const char *text,
				      size_t *index);

/* Whether it is 0, with or without a unit, which the functions above refuse. */
bool value_is_zero(const char *text);

/* Says that @what cannot be @text, and why if it has a decimal comma. It needs a remedy. */
ERROR_MAKER struct error *value_refuse(const char *what, const char *text);

#endif
