// SPDX-License-Identifier: GPL-2.0-only
/* Scales the samples to the accounts. docs/reference/cpu-time.md explains the method. */
#include <math.h>

#include "base/clock.h"
#include "profile/metric.h"

/* An account in steps of 10 ms says little about less time than this. */
#define ENOUGH_COARSE_TIME (250.0 * MILLISECOND)
#define COARSE_STEP (10.0 * MILLISECOND)
#define ENOUGH_EXACT_TIME (1.0 * MILLISECOND)

/* Scaling fewer samples than this would mostly scale their noise. */
#define ENOUGH_PERIODS 32

/*
 * An account with far more time than its samples can explain was not sampled throughout: beyond this
 * many times their time, and some periods for chance.
 */
#define MOST_SLOWDOWN 32
#define SILENT_PERIODS 32

/* What is missing is shown if it is more than chance explains, within these parts of the whole. */
#define STANDARD_ERRORS 4
#define LEAST_SHOWN 0.01
#define MOST_HIDDEN 0.04

struct scaling {
	struct profile_pass pass;
	struct profile_accounts *accounts;
	bool counts_cycles;
	bool is_measured; /* some factor rests on an account */
	double period_time;
	double cycles; /* of all samples */
	double time;
};

static bool is_coarse(const struct profile_account *account)
{
	return account->recorded.flags & RESULT_ACCOUNT_COARSE;
}

/* Some accounts' time, and the cycles or the sampled time that it is to be divided by. */
struct evidence {
	double time;
	double amount;
};

static bool may_scale(const struct scaling *scaling, const struct profile_account *process)
{
	return scaling->counts_cycles &&
	       !profile_accounts_had_loss(scaling->accounts, &process->recorded) &&
	       !(process->recorded.flags & RESULT_ACCOUNT_PARTIAL) &&
	       (double)process->recorded.time <
		       MOST_SLOWDOWN * process->sampled + SILENT_PERIODS * scaling->period_time;
}

static void add_evidence(const struct scaling *scaling, struct evidence *sum,
			 const struct profile_account *account)
{
	bool is_cpu = account->recorded.kind == RESULT_ACCOUNT_CPU;

	if (!is_cpu && !may_scale(scaling, account))
		return;
	sum->time += (double)account->recorded.time;
	sum->amount += is_cpu ? (double)account->recorded.cycles : account->sampled;
}

static bool is_enough(const struct scaling *scaling, struct evidence sum,
		      const struct profile_account *last)
{
	double least = last->recorded.kind == RESULT_ACCOUNT_CPU ?
			       ENOUGH_EXACT_TIME :
			       ENOUGH_PERIODS * scaling->period_time;

	return sum.amount > 0 && sum.time >= MAX(least, is_coarse(last) ? ENOUGH_COARSE_TIME : 1);
}

/* Where the stretch that starts at @begin has enough, with that in @sum; or 0 if it never has. */
static size_t find_stretch(const struct scaling *scaling, const struct profile_history *history,
			   size_t begin, struct evidence *sum)
{
	*sum = (struct evidence){};
	for (size_t i = begin; i < history->accounts.count; i++) {
		const struct profile_account *account = profile_history_at(scaling->accounts,
									   history, i);

		add_evidence(scaling, sum, account);
		if (is_enough(scaling, *sum, account))
			return i + 1;
	}
	return 0;
}

/*
 * Cuts a history into stretches that each have enough, and gives each its factor. What is left at
 * the end joins the last. If even all of it is too little, it gets @fallback and this returns false.
 */
static bool set_factors(struct scaling *scaling, const struct profile_history *history,
			double fallback)
{
	struct evidence sum, next;
	size_t begin = 0, end = find_stretch(scaling, history, 0, &sum);
	bool has_enough = end;

	while (begin < history->accounts.count) {
		size_t next_end = has_enough ? find_stretch(scaling, history, end, &next) : 0;

		if (has_enough && !next_end)
			sum = (struct evidence){ sum.time + next.time, sum.amount + next.amount };
		for (end = next_end ? end : history->accounts.count; begin < end; begin++)
			profile_history_at(scaling->accounts, history, begin)->factor =
				has_enough ? sum.time / sum.amount : fallback;
		end = next_end;
		sum = next_end ? next : sum;
	}
	scaling->is_measured |= has_enough;
	return has_enough;
}

static uint32_t kind_of(const struct map_slot *history)
{
	return history->key >> 32;
}

static void find_speeds(struct scaling *scaling)
{
	struct profile_accounts *accounts = scaling->accounts;
	const struct profile_account *last = NULL;
	struct evidence all = {};

	vector_for_each(account, &accounts->all) {
		if (account->recorded.kind != RESULT_ACCOUNT_CPU)
			continue;
		add_evidence(scaling, &all, account);
		last = account;
	}
	scaling->is_measured = last && is_enough(scaling, all, last);
	if (scaling->is_measured)
		accounts->usual_factor = all.time / all.amount;
	map_for_each(slot, &accounts->histories)
		if (kind_of(slot) == RESULT_ACCOUNT_CPU)
			set_factors(scaling, slot->value, accounts->usual_factor);
}

static bool covers(const struct profile_account *account, uint64_t time)
{
	return account && time > account->recorded.begin && time <= account->recorded.end;
}

static void add_sample(void *context, const struct result_sample *sample)
{
	struct scaling *scaling = context;
	struct profile_accounts *accounts = scaling->accounts;
	const struct profile_thread *thread = profile_pass_thread(&scaling->pass, sample->thread);
	struct profile_account *process, *targets;
	double cycles, time;

	if (sample->event != accounts->event)
		return;
	cycles = (double)profile_scale(scaling->pass.profile, sample);
	time = cycles * profile_accounts_cpu_factor(accounts, sample);
	scaling->cycles += cycles;
	scaling->time += time;
	process = profile_accounts_find(accounts, RESULT_ACCOUNT_PROCESS, thread ? thread->pid : 0,
					sample->time);
	targets = profile_accounts_find(accounts, RESULT_ACCOUNT_TARGETS, 0, sample->time);
	if (covers(targets, sample->time))
		targets->sampled += time;
	if (!process)
		return;
	process->sampled += covers(process, sample->time) ? time : 0;
	process->scaled += time;
	process->scaled_for_targets += covers(targets, sample->time) ? time : 0;
}

static void scale_process(struct scaling *scaling, const struct profile_history *history)
{
	bool is_scaled = set_factors(scaling, history, 1);

	for (size_t i = 0; i < history->accounts.count; i++) {
		struct profile_account *account = profile_history_at(scaling->accounts, history, i);

		account->missing = (double)account->recorded.forbidden_time;
		if (is_scaled && may_scale(scaling, account))
			continue;
		account->factor = 1;
		account->missing += fmax(0, (double)account->recorded.time - account->sampled);
	}
}

static bool is_beyond_chance(const struct scaling *scaling, double missing, double whole,
			     bool coarse)
{
	double chance = STANDARD_ERRORS * sqrt(whole * scaling->period_time);
	double least = fmin(fmax(chance, LEAST_SHOWN * whole), MOST_HIDDEN * whole);

	if (coarse)
		least = fmax(least, STANDARD_ERRORS * sqrt(whole * COARSE_STEP));
	return missing > fmax(least, fmax(COARSE_STEP, 2 * scaling->period_time));
}

/* A process's records go with the next of the targets, or with the last if none follows. */
static void add_processes_to_targets(struct scaling *scaling)
{
	struct profile_accounts *accounts = scaling->accounts;
	struct profile_account *targets = profile_accounts_find(accounts, RESULT_ACCOUNT_TARGETS, 0,
								UINT64_MAX);

	for (size_t i = accounts->all.count; i--;) {
		struct profile_account *account = &accounts->all.items[i];

		if (account->recorded.kind == RESULT_ACCOUNT_TARGETS)
			targets = account;
		if (account->recorded.kind != RESULT_ACCOUNT_PROCESS)
			continue;
		scaling->time += (account->factor - 1) * account->scaled;
		if (targets) {
			targets->sampled += (account->factor - 1) * account->scaled_for_targets;
			targets->missing -= account->missing;
		}
	}
}

/*
 * Only the targets' total tells how much is missing: chance gives some stretches and processes too
 * few samples and others too many. Those that are short then share that total between them.
 */
static void find_missing(struct scaling *scaling)
{
	struct profile_accounts *accounts = scaling->accounts;
	double whole = 0, missing = 0, claimed = 0;
	bool coarse = false;

	add_processes_to_targets(scaling);
	vector_for_each(account, &accounts->all) {
		if (account->recorded.kind == RESULT_ACCOUNT_TARGETS) {
			double shortfall = (double)account->recorded.time - account->sampled;

			whole += (double)account->recorded.time;
			missing += shortfall;
			account->missing = fmax(0, account->missing + shortfall);
			coarse |= is_coarse(account);
			accounts->is_per_thread |= account->recorded.flags & RESULT_ACCOUNT_PARTIAL;
		}
		claimed += account->missing;
	}
	if (!is_beyond_chance(scaling, missing, whole, coarse))
		missing = 0;
	vector_for_each(account, &accounts->all)
		account->missing *= missing > 0 ? missing / claimed : 0;
	accounts->target_time = (uint64_t)fmin(whole, RESULT_MAX_COUNT);
	accounts->missing_time = (uint64_t)fmin(missing, RESULT_MAX_COUNT);
}

/* A flight recorder has dropped some of the samples of an account that began before its window. */
static void index_accounts(struct profile *profile)
{
	struct profile_accounts *accounts = &profile->accounts;

	for (size_t i = 0; i < accounts->all.count; i++) {
		struct result_account *account = &accounts->all.items[i].recorded;

		if (account->event != accounts->event ||
		    (account->kind != RESULT_ACCOUNT_CPU && profile->outcome.window.length &&
		     account->begin < profile->extent.start))
			account->kind = RESULT_ACCOUNT_KINDS;
		if (account->kind >= RESULT_ACCOUNT_KINDS)
			continue;
		profile_accounts_index(accounts, i);
		accounts->apply = true;
	}
}

struct error *profile_accounts_settle(struct profile *profile)
{
	struct profile_accounts *accounts = &profile->accounts;
	struct profile_clock clock = profile_find_clock(profile);
	struct scaling scaling = { { profile }, accounts, clock.source != CLOCK_SOURCE_TIMER };
	struct error *error;

	if (clock.source == CLOCK_SOURCE_NONE)
		return NULL;
	accounts->event = clock.event;
	accounts->usual_factor = (double)SECOND / (double)clock.frequency;
	index_accounts(profile);
	if (!accounts->apply)
		return NULL;
	if (scaling.counts_cycles)
		find_speeds(&scaling);
	scaling.period_time = (double)profile->run->events[clock.event].period *
			      accounts->usual_factor;
	error = profile_pass_run(&scaling.pass, (struct result_visitor){ .sample = add_sample });
	map_for_each(slot, &accounts->histories)
		if (kind_of(slot) == RESULT_ACCOUNT_PROCESS)
			scale_process(&scaling, slot->value);
	find_missing(&scaling);
	if (scaling.counts_cycles && scaling.is_measured && scaling.time > 0)
		accounts->frequency = (uint64_t)fmin(
			fmax(round(scaling.cycles * SECOND / scaling.time), 1), RESULT_MAX_COUNT);
	return error;
}
