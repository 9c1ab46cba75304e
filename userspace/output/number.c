// SPDX-License-Identifier: GPL-2.0-only
#include "output/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"

struct number number_whole(uint64_t value)
{
	struct number number;

	snprintf(number.text, sizeof(number.text), "%" PRIu64, value);
	return number;
}

struct number number_grouped(uint64_t value)
{
	struct number digits = number_whole(value), number = {};
	size_t count = strlen(digits.text), length = 0;

	for (size_t i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			number.text[length++] = ',';
		number.text[length++] = digits.text[i];
	}
	return number;
}

/* "%.0f" writes no point, and so nothing that a locale can change. */
struct number number_fixed(double value, int decimals)
{
	struct number number;
	size_t length = snprintf(number.text, sizeof(number.text) - 1, "%0*.0f", decimals + 1,
				 round(fmin(value, 1e30) * pow(10, decimals)));
	char *point = number.text + length - decimals;

	memmove(point + 1, point, decimals + 1);
	*point = '.';
	return number;
}

struct number number_general(double value)
{
	struct number number;
	char *comma;

	snprintf(number.text, sizeof(number.text), "%.15g", value);
	comma = strchr(number.text, ',');
	if (comma)
		*comma = '.';
	return number;
}

struct number number_real(double value)
{
	struct number number = number_general(value);
	char *end = strchrnul(number.text, 'e');
	size_t room = number.text + sizeof(number.text) - end;

	if (*end)
		snprintf(end, room, "e%ld", strtol(end + 1, NULL, 10));
	else if (!strchr(number.text, '.'))
		snprintf(end, room, ".0");
	return number;
}

struct number number_date(uint64_t seconds)
{
	struct number date = {};
	struct tm parts;

	if (gmtime_r(&(time_t){ (time_t)seconds }, &parts))
		strftime(date.text, sizeof(date.text), "%FT%TZ", &parts);
	return date;
}

double number_seconds(uint64_t time)
{
	return (double)time / SECOND;
}
