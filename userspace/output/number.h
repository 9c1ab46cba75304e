/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers as text, the same in every locale. */
#ifndef OUTPUT_NUMBER_H
#define OUTPUT_NUMBER_H

#include "base/memory.h"

/* Returned by value, so that `number_whole(n).text` can be an argument. */
struct number {
	char text[64];
};

struct number number_whole(uint64_t value); /* 1234567 */
struct number number_grouped(uint64_t value); /* 1,234,567 */

/* @value, which is from 0 to 1e30, with a point and 1 to 9 digits after it. */
struct number number_fixed(double value, int decimals);

/* Nanoseconds as seconds. */
double number_seconds(uint64_t time);

#endif
