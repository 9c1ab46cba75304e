/* SPDX-License-Identifier: GPL-2.0-only */
/* Spells numbers and dates, in the same way in every locale. */
#ifndef OUTPUT_NUMBER_H
#define OUTPUT_NUMBER_H

#include "base/memory.h"

/* It is returned by value, so that `number_whole(n).text` can be an argument. */
struct number {
	char text[64];
};

struct number number_whole(uint64_t value); /* 1234567 */
struct number number_grouped(uint64_t value); /* 1,234,567 */

/* @value, which is from 0 to 1e30, with a point and 1 to 9 digits after it. */
struct number number_fixed(double value, int decimals);

/* @value to 15 digits. A real has a point or an exponent, so that JSON's parsers take it for one. */
struct number number_general(double value); /* 2, 1e+20 */
struct number number_real(double value); /* 2.0, 1e20 */

/* @seconds since 1970, as in 2026-12-26T09:40:49Z; empty if that is no date. */
struct number number_date(uint64_t seconds);

/*
 * @value divided by 10 to the power of @decimals, exactly and without trailing zeros. It runs for
 * each sample of an export, so it copies nothing and returns a text that lies within @space.
 */
static inline const char *number_decimal(struct number *space, uint64_t value,
					 unsigned int decimals)
{
	char *start = space->text + sizeof(space->text);

	*--start = 0;
	for (; decimals && value % 10 == 0; decimals--)
		value /= 10;
	for (unsigned int place = 0; value || place <= decimals; place++, value /= 10) {
		if (place && place == decimals)
			*--start = '.';
		*--start = (char)('0' + value % 10);
	}
	return start;
}

/* Nanoseconds as seconds. */
double number_seconds(uint64_t time);

#endif
