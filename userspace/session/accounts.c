// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the kernel's accounts of CPU time in step with the sampler. */
#include "base/clock.h"
#include "session/parts.h"

#define SPEEDS_INTERVAL SECOND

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

void collection_init_accounts(struct collection *collection)
{
	const struct sampler_request *request = &collection->request;
	struct recorder *recorder = &collection->recorder;
	int event = find_clock(collection->choice.sampler, request->events);

	if (event < 0)
		return;
	recorder->accounts = (struct accounts){ recorder, request, collection->choice.sampler,
						&collection->quotas, &recorder->family };
	accounts_init(&recorder->accounts, event);
	if (!request->events->items[event].clock)
		cpu_speeds_init(&collection->speeds, collection->choice.sampler, request, event);
}

/* An account lies within the time that was sampled, so that nothing seems to be missing from it. */
struct error *collection_start_sampler(struct collection *collection)
{
	struct sampler *sampler = collection->choice.sampler;
	struct error *error;

	cpu_speeds_begin(&collection->speeds);
	error = sampler->operations->start(sampler);
	if (!error)
		accounts_begin(&collection->recorder.accounts);
	collection->speeds_time = clock_now();
	return error;
}

void collection_pause_sampler(struct collection *collection)
{
	struct sampler *sampler = collection->choice.sampler;

	accounts_end(&collection->recorder.accounts);
	sampler->operations->pause(sampler);
	if (collection->run.start_time)
		cpu_speeds_look(&collection->speeds);
}

void collection_record_accounts(struct collection *collection, bool at_once)
{
	struct accounts *accounts = &collection->recorder.accounts;

	accounts_record(accounts, at_once);
	if (!collection->paused && !collection->speeds.look_time &&
	    (at_once || clock_now() - collection->speeds_time >= SPEEDS_INTERVAL)) {
		collection->speeds_time = clock_now();
		cpu_speeds_look(&collection->speeds);
	}
	cpu_speeds_record(&collection->speeds, &collection->recorder.writer,
			  accounts_user_share(accounts));
}
