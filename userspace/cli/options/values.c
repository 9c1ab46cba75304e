// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"

#define TOO_LARGE UINT64_MAX

struct unit {
	const char *names; /* each between spaces */
	uint64_t size;
};

static const struct unit time_units[] = {
	{ " us ", 1000 },
	{ " ms msec ", MILLISECOND },
	{ " s sec secs second seconds ", SECOND },
	{ " m min mins minute minutes ", 60 * SECOND },
	{ " h hr hour hours ", 3600 * SECOND },
	{ " d day days ", 86400 * SECOND },
	{},
};

static const struct unit size_units[] = {
	{ " k kb kib ", 1 << 10 }, { " m mb mib ", 1 << 20 }, { " g gb gib ", 1 << 30 }, {}
};

static bool has_comma_in_number(const char *text)
{
	for (; *text; text++)
		if (isdigit((unsigned char)text[0]) && text[1] == ',' &&
		    isdigit((unsigned char)text[2]))
			return true;
	return false;
}

/* 1,500 is one and a half to some and fifteen hundred to others, so neither is guessed. */
struct error *value_refuse(const char *what, const char *text)
{
	return error_usage("%s cannot be '%s'%s", what, text,
			   has_comma_in_number(text) ?
				   ": a number has no comma, and its decimals follow a point" :
				   "");
}

/* Reads a decimal number and its unit. Where it fails, *@out is as it was, or TOO_LARGE. */
static bool read_amount(const char *text, const struct unit *units, uint64_t size, uint64_t *out)
{
	AUTO_FREE char *copy = text_trimmed(text, SIZE_MAX);
	size_t digits = strspn(copy, "0123456789.");
	AUTO_FREE char *number = xstrndup(copy, digits);
	AUTO_FREE char *name = text_trimmed(copy + digits, SIZE_MAX);
	AUTO_FREE char *word = xasprintf(" %s ", name);
	char *end;
	double value = strtod(number, &end);

	if (*name) {
		while (units->names && !strcasestr(units->names, word))
			units++;
		size = units->size;
	}
	value = value * (double)size + 0.5;
	if (*end || !digits || !size)
		return false;
	*out = value < (double)INT64_MAX ? (uint64_t)value : TOO_LARGE;
	return *out != TOO_LARGE;
}

struct error *value_whole(const char *what, const char *text, uint64_t least, uint64_t most,
			  uint64_t *number)
{
	AUTO_FREE char *copy = text_trimmed(text ?: "", SIZE_MAX);

	if (!text || (text_to_number(copy, number) && *number >= least && *number <= most))
		return NULL;
	return error_remedy(value_refuse(what, text),
			    "give a whole number from %" PRIu64 " to %" PRIu64, least, most);
}

struct error *value_time(const char *what, const char *text, uint64_t unit, uint64_t *time)
{
	*time = 0;
	if (read_amount(text, time_units, unit, time) && *time)
		return NULL;
	if (*time == TOO_LARGE)
		return error_remedy(value_refuse(what, text), "give a time under 292 years");
	return error_remedy(
		value_refuse(what, text),
		"give a positive number of %s, such as 0.5, or one with a unit, such as 500ms",
		unit == SECOND ? "seconds" : "milliseconds");
}

struct error *value_time_within(const char *what, const char *text, uint64_t least, uint64_t most,
				const char *remedy, uint64_t *time)
{
	struct error *error = text ? value_time(what, text, SECOND, time) : NULL;

	if (!text || error || (*time >= least && *time <= most))
		return error;
	return error_remedy(value_refuse(what, text), "%s", remedy);
}

/* Leaves *@time as it is if @text is blank. */
static bool read_bound(const char *text, size_t length, uint64_t *time)
{
	AUTO_FREE char *part = xstrndup(text, length);

	return !part[strspn(part, " \t")] || read_amount(part, time_units, SECOND, time);
}

struct error *value_time_range(const char *what, const char *text, uint64_t *begin, uint64_t *end)
{
	const char *colon = strchr(text, ':');

	*begin = 0;
	*end = UINT64_MAX;
	if (!colon || !read_bound(text, colon - text, begin) ||
	    !read_bound(colon + 1, strlen(colon + 1), end))
		return error_remedy(value_refuse(what, text),
				    "write BEGIN:END in seconds, as in 2:3.5, 500ms: or :1m");
	if (*begin >= *end)
		return error_remedy(error_usage("%s '%s' does not end after it begins", what, text),
				    "give both times from the start of the result");
	return NULL;
}

struct error *value_size(const char *what, const char *text, uint64_t *size)
{
	if (read_amount(text, size_units, 1 << 10, size) && *size)
		return NULL;
	return error_remedy(value_refuse(what, text),
			    "give a number of kilobytes, or one with a unit, such as 4M");
}

struct error *value_megabytes(const char *what, const char *text, uint64_t *size)
{
	*size = 0;
	if (read_amount(text, size_units, 1 << 20, size) && *size)
		return NULL;
	if (*size == TOO_LARGE)
		return error_remedy(value_refuse(what, text), "give a size under 8 EiB");
	return error_remedy(value_refuse(what, text),
			    "give a number of megabytes, or one with a unit, such as 2G");
}

struct error *value_choose(const char *noun, const char *const *names, const char *text,
			   size_t *index)
{
	for (*index = 0; names[*index]; ++*index)
		if (!strcasecmp(names[*index], text))
			return NULL;
	return error_offer(error_usage("there is no %s '%s'", noun, text), names);
}

/* An amount too small to count is no zero. */
bool value_is_zero(const char *text)
{
	uint64_t amount;

	return !strpbrk(text, "123456789") && (read_amount(text, time_units, 1, &amount) ||
					       read_amount(text, size_units, 1, &amount));
}
