// SPDX-License-Identifier: GPL-2.0-only
#include "events/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "uapi/sampdrv.h"

#define MAX_LENGTH 512
#define MAX_PRECISE 3

struct modifier {
	const char *key;
	enum {
		SETS_PERIOD,
		SETS_COUNTER_MASK,
		SETS_MODE,
		SETS_FLAG
	} kind;
	uint32_t bit;
};

/* 1, 0, or -1 for neither. */
static int truth_of(const char *value)
{
	static const char *const words[] = { "no", "yes", "0", "1", "false", "true" };

	for (size_t i = 0; value && i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(value, words[i]))
			return (int)(i % 2);
	return value ? -1 : 1;
}

/* Returns NULL, or what @value should have been. @value is NULL without an equals sign. */
static const char *apply(struct spelling *spelling, const struct modifier *modifier,
			 const char *value)
{
	_Static_assert(SAMPDRV_MIN_PERIOD == 1000 && SAMPDRV_MAX_PERIOD == 274877906944, "quoted");
	uint64_t number = 0;
	bool is_number = value && text_to_number(value, &number);
	int truth = truth_of(value);

	if (modifier->kind == SETS_PERIOD) {
		if (!is_number || number < SAMPDRV_MIN_PERIOD || number > SAMPDRV_MAX_PERIOD)
			return "a whole number from 1000 to 274877906944";
		spelling->period = number;
	} else if (modifier->kind == SETS_COUNTER_MASK) {
		if (!is_number || number > UINT8_MAX)
			return "a whole number from 0 to 255";
		spelling->has_counter_mask = true;
		spelling->counter_mask = number;
	} else if (truth < 0) {
		return "yes or no";
	} else if (modifier->kind == SETS_MODE) {
		*(truth ? &spelling->modes_asked : &spelling->modes_refused) |= modifier->bit;
	} else {
		*(truth ? &spelling->flags_set : &spelling->flags_cleared) |= modifier->bit;
	}
	return NULL;
}

static const struct modifier *find_modifier(const char *piece)
{
	static const struct modifier modifiers[] = {
		{ "sa", SETS_PERIOD },
		{ "cmask", SETS_COUNTER_MASK },
		{ "c", SETS_COUNTER_MASK },
		{ "usr", SETS_MODE, SAMPDRV_EVENT_USER },
		{ "u", SETS_MODE, SAMPDRV_EVENT_USER },
		{ "os", SETS_MODE, SAMPDRV_EVENT_KERNEL },
		{ "k", SETS_MODE, SAMPDRV_EVENT_KERNEL },
		{ "inv", SETS_FLAG, SAMPDRV_ENCODING_INVERT },
		{ "edge", SETS_FLAG, SAMPDRV_ENCODING_EDGE },
	};
	size_t length = strcspn(piece, "=");

	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++)
		if (!strncasecmp(piece, modifiers[i].key, length) && !modifiers[i].key[length])
			return &modifiers[i];
	return NULL;
}

/* As in perf, the one-letter modifiers may be run together. */
static bool apply_letters(struct spelling *spelling, const char *piece)
{
	if (piece[strspn(piece, "ukpUKP")])
		return false;
	for (; *piece; piece++) {
		int letter = tolower((unsigned char)*piece);

		spelling->precise += letter == 'p';
		spelling->modes_asked |= letter == 'u' ? SAMPDRV_EVENT_USER : 0;
		spelling->modes_asked |= letter == 'k' ? SAMPDRV_EVENT_KERNEL : 0;
	}
	return true;
}

static void append(char **text, const char *piece)
{
	AUTO_FREE char *start = *text;

	*text = xasprintf("%s:%s", start, piece);
}

static struct error *take_piece(struct spelling *spelling, const char *piece, const char *text)
{
	const struct modifier *modifier = find_modifier(piece);
	const char *equals = strchr(piece, '='), *wanted;

	if (!modifier || modifier->kind != SETS_PERIOD)
		append(&spelling->label, piece);
	if (!modifier) {
		if (!apply_letters(spelling, piece))
			append(&spelling->name, piece);
		return NULL;
	}
	wanted = apply(spelling, modifier, equals ? equals + 1 : NULL);
	if (!wanted)
		return NULL;
	return error_remedy(error_usage("bad modifier ':%s' in event '%s'", piece, text),
			    ":%s= takes %s", modifier->key, wanted);
}

uint32_t spelling_modes(const struct spelling *spelling)
{
	return (spelling->modes_asked ?: SAMPDRV_EVENT_USER | SAMPDRV_EVENT_KERNEL) &
	       ~spelling->modes_refused;
}

static struct error *check(const struct spelling *spelling, const char *text)
{
	if (!spelling_modes(spelling))
		return error_remedy(error_usage("event '%s' leaves no mode to sample", text),
				    "allow user mode (:u), kernel mode (:k) or both");
	if (spelling->precise > MAX_PRECISE)
		return error_remedy(error_usage("event '%s' asks for too much precision", text),
				    "use :p, :pp or :ppp");
	return NULL;
}

static char *without_spaces(const char *text)
{
	char *copy = xstrdup(text), *out = copy;

	for (; *text; text++)
		if (!isspace((unsigned char)*text))
			*out++ = *text;
	*out = 0;
	return copy;
}

struct error *spelling_parse(struct spelling *spelling, const char *text)
{
	CLEANUP(strings_deinit) struct strings pieces = {};
	AUTO_FREE char *tight = without_spaces(text);
	size_t length = strcspn(tight, ":");

	if (strlen(tight) > MAX_LENGTH)
		return error_remedy(error_usage("event '%.40s...' is too long", text),
				    "separate events with commas");
	if (text_starts_with(tight + length, "::"))
		length += 2 + strcspn(tight + length + 2, ":");
	spelling->name = xstrndup(tight, length);
	spelling->label = xstrndup(tight, length);
	text_split(tight + length, ":", &pieces);
	vector_for_each(piece, &pieces) {
		struct error *error = take_piece(spelling, *piece, text);

		if (error)
			return error;
	}
	return check(spelling, text);
}

void spelling_deinit(struct spelling *spelling)
{
	free(spelling->name);
	free(spelling->label);
}
