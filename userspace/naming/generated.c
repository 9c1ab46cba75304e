// SPDX-License-Identifier: GPL-2.0-only
#include "naming/code.h"

#define MAX_SIZE (UINT64_C(1) << 30)
#define MAX_WORK (UINT64_C(1) << 31)

/* A dated frame's module is this, plus twice an entry's index, plus 1 if its name is in doubt. */
#define DATED (UINT64_C(1) << 40)

#define OVERLAP_NOTE                                                                            \
	"names overlap in a perf map, which has no times, so samples were named by when lines " \
	"appeared, and those in doubt are marked [ambiguous]; a jitdump has the times"

struct line {
	uint32_t offset;
	struct profile_source source;
};

struct generated_entry {
	struct result_code code; /* with an interned name, and without lines */
	uint64_t reach; /* the furthest end of this and of those that start before it */
	size_t index;
	const struct profile_function *functions[2]; /* sure, and in doubt */
	size_t line_count;
	struct line lines[];
};

NAMED_VECTOR(entries, struct generated_entry *);

/* What has been at one address, in order of time. */
struct history {
	struct entries timed;
	struct entries untimed;
};

struct generated_space {
	struct entries entries; /* by their starts, once there is a history */
	struct map numbers;
	struct map histories;
};

/* The piece of code that was at an address at some time. */
struct match {
	const struct generated_entry *entry; /* or NULL */
	bool in_doubt;
};

static void destroy_space(struct generated_space *space)
{
	map_for_each(slot, &space->histories) {
		vector_deinit(&((struct history *)slot->value)->timed);
		vector_deinit(&((struct history *)slot->value)->untimed);
	}
	map_free_values(&space->histories);
	map_deinit(&space->numbers);
	vector_deinit(&space->entries);
	free(space);
}

void profile_generated_deinit(struct profile_generated *generated)
{
	map_for_each(slot, &generated->spaces)
		destroy_space(slot->value);
	map_deinit(&generated->spaces);
	vector_deinit_each(entry, &generated->entries, free(*entry));
}

static struct generated_entry *create_entry(struct names *names, const struct result_code *recorded)
{
	struct generated_entry *entry =
		xcalloc(1, sizeof(*entry) + recorded->line_count * sizeof(struct line));
	const char *file = NULL;

	entry->code = *recorded;
	entry->code.name = names_intern(names, recorded->name);
	entry->code.lines = NULL;
	entry->line_count = recorded->line_count;
	for (size_t i = 0; i < entry->line_count; i++) {
		const struct result_line *line = &recorded->lines[i];

		if (!i || line->file != line[-1].file)
			file = names_intern(names, line->file);
		entry->lines[i] = (struct line){ line->offset,
						 { .file = file, .line = line->line } };
	}
	return entry;
}

void profile_generated_add(struct profile_code *code, const struct result_code *recorded)
{
	struct profile_generated *generated = &code->generated;
	struct generated_space *space;
	struct generated_entry *entry;

	if (generated->overflowed)
		return;
	space = map_obtain(&generated->spaces, recorded->module, sizeof(*space), SIZE_MAX);
	if (map_get(&space->numbers, recorded->number))
		return;
	entry = create_entry(code->names, recorded);
	entry->index = generated->entries.count;
	vector_push(&generated->entries, entry);
	vector_push(&space->entries, entry);
	map_put(&space->numbers, recorded->number, entry);
	generated->size += 2 * sizeof(*entry) + entry->line_count * sizeof(struct line) +
			   2 * strlen(recorded->name);
	generated->overflowed = generated->size > MAX_SIZE;
}

static int compare_starts(const void *first, const void *second)
{
	const struct generated_entry *const *a = first, *const *b = second;

	return ORDER((*a)->code.start, (*b)->code.start);
}

static int compare_times(const void *first, const void *second)
{
	const struct generated_entry *const *a = first, *const *b = second;

	return ORDER((*a)->code.time, (*b)->code.time) ?:
							 ORDER((*a)->code.number, (*b)->code.number);
}

static void index_space(struct generated_space *space)
{
	uint64_t reach = 0;

	vector_sort(&space->entries, compare_starts);
	vector_for_each(entry, &space->entries)
		(*entry)->reach = reach = MAX(reach, (*entry)->code.start + (*entry)->code.size);
}

/* How many of the sorted @entries have a start, or a time, of at most @limit. */
static size_t count_up_to(const struct entries *entries, bool by_time, uint64_t limit)
{
	struct generated_entry **all = entries->items;

	return count_leading(i, entries->count,
			     (by_time ? all[i]->code.time : all[i]->code.start) <= limit);
}

static const struct history *find_history(struct profile_generated *generated,
					  struct generated_space *space, uint64_t address)
{
	struct history *history = xcalloc(1, sizeof(*history));
	struct generated_entry **all = space->entries.items;

	if (!space->histories.count)
		index_space(space);
	for (size_t i = count_up_to(&space->entries, false, address);
	     i-- && all[i]->reach > address; generated->work++) {
		struct entries *list = all[i]->code.flags & RESULT_CODE_UNTIMED ?
					       &history->untimed :
					       &history->timed;

		if (address - all[i]->code.start < all[i]->code.size)
			vector_push(list, all[i]);
	}
	vector_sort(&history->timed, compare_times);
	vector_sort(&history->untimed, compare_times);
	generated->size += (history->timed.count + history->untimed.count + 16) * sizeof(void *);
	generated->overflowed |= generated->size > MAX_SIZE || generated->work > MAX_WORK;
	return history;
}

/* Narrows @validity to the side of @moment that @time is on. Returns whether it is reached. */
static bool narrow_validity(uint64_t moment, uint64_t time, struct profile_validity *validity)
{
	if (time >= moment)
		validity->first = MAX(validity->first, moment);
	else
		validity->last = MIN(validity->last, moment - 1);
	return time >= moment;
}

static struct match find_match(const struct entries *entries, uint64_t time,
			       struct profile_validity *validity)
{
	size_t count = count_up_to(entries, true, time);
	const struct generated_entry *last = count ? entries->items[count - 1] : NULL, *next;
	bool is_reused;

	if (last)
		narrow_validity(last->code.time, time, validity);
	if (count == entries->count)
		return (struct match){ last };
	next = entries->items[count_up_to(entries, true, entries->items[count]->code.time) - 1];
	is_reused = next->code.flags & RESULT_CODE_REUSED;
	narrow_validity(next->code.time, time, validity);
	if (narrow_validity(next->code.time - next->code.doubt, time, validity))
		return (struct match){ next, is_reused };
	if (!last && (next->code.flags & RESULT_CODE_PREDATES))
		return (struct match){ next, is_reused };
	return (struct match){ last };
}

/* A runtime may hold its jitdump back in a buffer, so a line that is surely newer counts more. */
static struct match choose(struct match timed, struct match untimed, uint64_t time)
{
	const struct result_code *line = untimed.entry ? &untimed.entry->code : NULL;

	if (!timed.entry)
		return untimed;
	if (line && line->time <= time && line->time - line->doubt > timed.entry->code.time &&
	    line->name != timed.entry->code.name)
		return untimed;
	return timed;
}

struct result_frame profile_generated_date(struct profile_code *code, struct result_frame frame,
					   uint64_t time, struct profile_validity *validity)
{
	struct generated_space *space = map_get(&code->generated.spaces, frame.module);
	struct profile_module *module = profile_code_module(code, frame.module);
	const struct history *history;
	struct match match;

	if (!space || result_naming_of(module->kind) != RESULT_NAMED_BY_RUNTIME)
		return frame;
	if (code->generated.overflowed) {
		profile_code_note(code, module, "it has too many names, so some are left out");
		return frame;
	}
	history = map_get_or_put(&space->histories, frame.offset,
				 find_history(&code->generated, space, frame.offset));
	match = choose(find_match(&history->timed, time, validity),
		       find_match(&history->untimed, time, validity), time);
	if (!match.entry || !*match.entry->code.name)
		return frame;
	if (match.entry->code.flags & RESULT_CODE_REUSED)
		profile_code_note(code, module, OVERLAP_NOTE);
	frame.module = DATED + 2 * match.entry->index + match.in_doubt;
	return frame;
}

static struct generated_entry *entry_of(const struct profile_generated *generated, uint64_t module)
{
	uint64_t index = (module - DATED) / 2;

	return index < generated->entries.count ? generated->entries.items[index] : NULL;
}

uint64_t profile_generated_module(const struct profile_generated *generated, uint64_t module)
{
	const struct generated_entry *entry = entry_of(generated, module);

	return entry ? entry->code.module : module;
}

static const struct profile_source *find_source(struct profile_code *code,
						struct generated_entry *entry, uint64_t offset)
{
	size_t count = count_leading(i, entry->line_count, entry->lines[i].offset <= offset);
	struct profile_source *source = count ? &entry->lines[count - 1].source : NULL;

	if (!source || !source->line || !*source->file)
		return NULL;
	if (!source->position) {
		source->position = names_print(code->names, "%s:%u", basename(source->file),
					       source->line);
		source->function = entry->functions[0];
	}
	return source;
}

struct profile_frame profile_generated_frame(struct profile_code *code,
					     const struct result_frame *frame)
{
	struct generated_entry *entry = entry_of(&code->generated, frame->module);
	bool in_doubt = frame->module % 2;

	if (!entry)
		return (struct profile_frame){};
	if (!entry->functions[in_doubt])
		entry->functions[in_doubt] =
			profile_code_named(profile_code_module(code, frame->module),
					   names_print(code->names, "%s%s", entry->code.name,
						       in_doubt ? " [ambiguous]" : ""));
	return (struct profile_frame){ entry->functions[in_doubt],
				       code->wants_sources && !in_doubt ?
					       find_source(code, entry,
							   frame->offset - entry->code.start) :
					       NULL };
}
