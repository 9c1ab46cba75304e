// SPDX-License-Identifier: GPL-2.0-only
#include "cputime/cputime.h"

#include "base/clock.h"
#include "cputime/accounts.h"
#include "cputime/speeds.h"

#define SPEEDS_INTERVAL SECOND

struct cputime {
	struct accounts accounts; /* first, so that its functions can serve as hooks */
	struct cpu_speeds speeds;
	uint64_t speeds_time; /* of the last look, by clock_now() */
};

/* The event by which reports measure time, or -1. They prefer both modes, and then user mode. */
static int find_clock(const struct sampler *sampler, const struct events *events)
{
	static const uint32_t modes[] = { ACCOUNTS_BOTH_MODES, SAMPDRV_EVENT_USER,
					  SAMPDRV_EVENT_KERNEL };

	for (size_t choice = 0; choice < ARRAY_SIZE(modes); choice++)
		for (size_t i = 0; i < events->count; i++)
			if (sampler_modes(sampler, &events->items[i]) == modes[choice] &&
			    (events->items[i].clock || !strcmp(events->items[i].role, "cycles")))
				return (int)i;
	return -1;
}

static void *create(struct feature_context *context)
{
	int event = find_clock(context->sampler, context->request->events);
	struct cputime *cputime;

	if (event < 0)
		return NULL;
	cputime = xcalloc(1, sizeof(*cputime));
	accounts_init(&cputime->accounts, context, event);
	if (!context->request->events->items[event].clock)
		cpu_speeds_init(&cputime->speeds, context->sampler, context->request, event);
	return cputime;
}

static void destroy(void *state)
{
	struct cputime *cputime = state;

	accounts_deinit(&cputime->accounts);
	cpu_speeds_deinit(&cputime->speeds);
	free(cputime);
}

/* An account lies within the time that was sampled, so that nothing seems to be missing from it. */
static void change(void *state, enum collection_change change)
{
	struct cputime *cputime = state;

	if (change == SAMPLER_STARTING) {
		cpu_speeds_begin(&cputime->speeds);
	} else if (change == SAMPLER_STARTED) {
		accounts_begin(&cputime->accounts);
		cputime->speeds_time = clock_now();
	} else if (change == SAMPLER_PAUSING) {
		accounts_end(&cputime->accounts);
	} else if (change == SAMPLER_PAUSED && cputime->accounts.context->start_time) {
		cpu_speeds_look(&cputime->speeds);
	}
}

static void save(void *state, bool is_urgent)
{
	struct cputime *cputime = state;
	struct accounts *accounts = &cputime->accounts;

	accounts_record(accounts, is_urgent);
	if (!accounts->context->is_paused && !cputime->speeds.look_time &&
	    (is_urgent || clock_now() - cputime->speeds_time >= SPEEDS_INTERVAL)) {
		cputime->speeds_time = clock_now();
		cpu_speeds_look(&cputime->speeds);
	}
	cpu_speeds_record(&cputime->speeds, accounts->context->writer,
			  accounts_user_share(accounts));
}

const struct feature cputime_feature = {
	.create = create,
	.destroy = destroy,
	.change = change,
	.sideband = accounts_notice,
	.add_process = accounts_add_process,
	.tick = accounts_tick,
	.save = save,
};
