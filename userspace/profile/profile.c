// SPDX-License-Identifier: GPL-2.0-only
#include "profile/profile.h"

#define MAX_NOTES 1000

struct share {
	struct result_share times;
	uint64_t carry; /* what rounding has left over, so that totals are exact */
	uint64_t first_carry; /* with which the first replay started */
};

static uint64_t share_key(uint32_t cpu, uint32_t event)
{
	return (uint64_t)cpu * RESULT_MAX_EVENTS + event;
}

static void survey_module(void *context, const struct result_module *module)
{
	profile_code_add_module(&((struct profile *)context)->code, module);
}

static void survey_content(void *context, const struct result_content *content)
{
	profile_code_add_content(&((struct profile *)context)->code, content);
}

static void survey_code(void *context, const struct result_code *code)
{
	profile_generated_add(&((struct profile *)context)->code, code);
}

static void survey_cgroup(void *context, const struct result_cgroup *cgroup)
{
	profile_containers_add(&((struct profile *)context)->containers, cgroup);
}

static void survey_stack(void *context, uint32_t number, const struct result_stack *stack)
{
	struct profile *profile = context;

	(void)number;
	profile->has_stacks |= stack->callers != RESULT_NO_CALLERS ||
			       stack->end != RESULT_STACK_LEAF_ONLY;
	for (size_t i = 0; i < MIN(stack->depth, PROFILE_MAX_DEPTH); i++)
		profile_code_add_frame(&profile->code, &stack->frames[i]);
}

static void survey_sample(void *context, const struct result_sample *sample)
{
	((struct profile *)context)->events[sample->event].sampled = true;
}

static void survey_switch(void *context, const struct result_switch *event)
{
	((struct profile *)context)->has_switches |= event->kind != RESULT_SWITCH_GAP;
}

static void survey_label(void *context, uint32_t number, const struct result_label *label)
{
	struct profile_track_index *track = &((struct profile *)context)->track;

	(void)number;
	track->any |= label->kind >= RESULT_TRACK_KINDS ||
		      result_track_kinds[label->kind].shape != RESULT_SHAPE_HIDDEN;
	track->has_pauses |= label->kind == RESULT_TRACK_PROCESS_PAUSE;
}

static void survey_open_events(void *context, uint64_t lost)
{
	struct profile_track_index *track = &((struct profile *)context)->track;

	track->lost = profile_add_weights(track->lost, lost);
}

static void survey_event(void *context, const struct result_label *label,
			 const struct result_track_event *event)
{
	struct profile *profile = context;

	if (label->kind == RESULT_TRACK_MARK)
		profile_extent_add_mark(&profile->extent, event->begin, label->name);
	else if (label->kind == RESULT_TRACK_PAUSE)
		profile_extent_add_pause(&profile->extent, event->begin, event->end);
	else if (label->kind == RESULT_TRACK_QUOTA)
		profile_quotas_add(&profile->quotas, &profile->names, label, event);
}

static void survey_share(void *context, const struct result_share *times)
{
	struct profile *profile = context;
	struct share share = { .times = *times };

	free(map_put(&profile->shares, share_key(times->cpu, times->event),
		     xmemdup(&share, sizeof(share))));
}

static void survey_account(void *context, const struct result_account *account)
{
	profile_accounts_add(&((struct profile *)context)->accounts, account);
}

static void survey_counts(void *context, const struct result_counts *counts)
{
	profile_accounts_add_counts(&((struct profile *)context)->accounts, counts);
}

static void survey_note(void *context, const char *text)
{
	struct profile *profile = context;

	if (profile->notes.texts.count < MAX_NOTES)
		names_intern(&profile->notes, text);
}

static void survey_end(void *context, const char *reason)
{
	struct profile *profile = context;

	profile->end_reason = names_intern(&profile->names, reason);
}

static void settle_shares(struct profile *profile)
{
	map_for_each(slot, &profile->shares) {
		const struct result_share *times = &((struct share *)slot->value)->times;
		struct profile_event *event = &profile->events[times->event];

		event->estimated |= times->counting_time < times->enabled_time;
		event->had_counter |= times->counting_time > 0;
		event->starved_cpus += times->enabled_time && !times->counting_time;
	}
}

struct error *profile_init(struct profile *profile, const char *path)
{
	static const struct result_visitor survey = {
		.stack = survey_stack,
		.sample = survey_sample,
		.switched = survey_switch,
		.label = survey_label,
		.open_events = survey_open_events,
		.collection_event = survey_event,
		.cgroup = survey_cgroup,
		.module = survey_module,
		.content = survey_content,
		.code = survey_code,
		.share = survey_share,
		.account = survey_account,
		.counts = survey_counts,
		.note = survey_note,
		.end = survey_end,
	};
	struct error *error;

	*profile = (struct profile){ .run = &profile->reader.run };
	error = result_reader_init(&profile->reader, path);
	if (error)
		return error;
	profile_code_init(&profile->code, &profile->names, &profile->reader);
	profile_containers_init(&profile->containers, &profile->names);
	error = result_read(&profile->reader, &survey, profile, &profile->outcome);
	profile_code_settle(&profile->code);
	profile_containers_settle(&profile->containers);
	profile_extent_settle(&profile->extent, profile->run, &profile->outcome.window,
			      profile->outcome.counts.time);
	settle_shares(profile);
	error = error ?: profile_accounts_settle(profile);
	map_for_each(slot, &profile->shares) {
		struct share *share = slot->value;

		share->first_carry = share->carry;
	}
	error = error ?: profile_track_find_pauses(profile);
	profile->has_switches |= profile_is_about_waits(profile) ||
				 profile_is_about_concurrency(profile);
	if (error)
		profile_deinit(profile);
	return error;
}

void profile_deinit(struct profile *profile)
{
	map_free_values(&profile->shares);
	profile_code_deinit(&profile->code);
	profile_containers_deinit(&profile->containers);
	profile_extent_deinit(&profile->extent);
	vector_deinit(&profile->quotas);
	profile_accounts_deinit(&profile->accounts);
	profile_track_index_deinit(&profile->track);
	names_deinit(&profile->notes);
	names_deinit(&profile->names);
	result_reader_deinit(&profile->reader);
}

uint64_t profile_scale(struct profile *profile, const struct result_sample *sample)
{
	struct share *share = map_get(&profile->shares, share_key(sample->cpu, sample->event));
	unsigned __int128 scaled;

	if (!share || !share->times.counting_time ||
	    share->times.counting_time >= share->times.enabled_time)
		return sample->weight;
	scaled = (unsigned __int128)sample->weight * share->times.enabled_time + share->carry;
	share->carry = scaled % share->times.counting_time;
	return MIN(scaled / share->times.counting_time, INT64_MAX);
}

void profile_rewind_scaling(struct profile *profile)
{
	map_for_each(slot, &profile->shares) {
		struct share *share = slot->value;

		share->carry = share->first_carry;
	}
}

bool profile_is_about_waits(const struct profile *profile)
{
	return !strcmp(profile->run->analysis, "locksandwaits") ||
	       !strcmp(profile->run->analysis, "threading");
}

bool profile_is_about_concurrency(const struct profile *profile)
{
	return !strcmp(profile->run->analysis, "concurrency") ||
	       !strcmp(profile->run->analysis, "threading");
}

bool profile_is_complete(const struct profile *profile)
{
	return profile->outcome.ended && !profile->outcome.damaged && !profile->code.damaged;
}

bool profile_is_counted(const struct profile *profile, size_t event)
{
	const struct profile_event *state = &profile->events[event];

	return state->sampled || state->had_counter || !state->starved_cpus;
}

size_t profile_lead_event(const struct profile *profile)
{
	for (size_t event = 0; event < profile->run->event_count; event++)
		if (profile_is_counted(profile, event))
			return event;
	return 0;
}
