/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns samples into CPU time, and finds how much time no sample covers. An account is a record of
 * the CPU time that the kernel charged over some interval, to a CPU, to a process or to all
 * targets.
 *
 * A sample of cycles becomes time in two steps. First it gets the speed that its CPU had at about
 * that moment. Then the samples of a process, over an interval that has enough of them, are scaled
 * to add up to the process's own account. Add the records, call profile_accounts_settle(), and then
 * ask.
 */
#ifndef PROFILE_ACCOUNT_H
#define PROFILE_ACCOUNT_H

#include "base/error.h"
#include "base/map.h"
#include "profile/extent.h"

#define PROFILE_MAX_ACCOUNTS (1 << 22)

struct profile_account {
	struct result_account recorded;
	/* Of a CPU: nanoseconds for each cycle. Of a process: what scales its samples' time. */
	double factor;
	double sampled; /* the time of the samples that lie in it */
	double scaled; /* of a process: the same, with those that lie in none and nearest to this */
	double scaled_for_targets; /* the part of that which lies in an account of the targets */
	double missing; /* the time that is to be shown as not sampled */
};

/* The accounts of one CPU, one process or the targets, in order of time. */
struct profile_history {
	VECTOR(uint32_t) accounts;
	size_t cursor; /* the last that was found */
};

/* Zeroed, it has none. */
struct profile_accounts {
	VECTOR(struct profile_account) all; /* in the result's order */
	struct map histories; /* by kind and id */
	VECTOR(struct profile_range) losses; /* of samples; in order, and on the samples' clock */
	struct result_counts counts; /* the latest statistics so far */
	uint64_t earlier_time; /* the time of the statistics before those */
	bool overflowed;
	bool apply; /* there are accounts for the event that measures time */
	size_t event;
	double usual_factor; /* for a CPU that has no speed of its own */
	uint64_t frequency; /* cycles for each second of the samples' time; 0 if not measured */
	uint64_t target_time; /* that the kernel charged to the targets */
	uint64_t missing_time; /* the part of that to be shown as not sampled */
	bool is_per_thread; /* the targets were sampled through events that their threads inherit */
};

struct profile;

void profile_accounts_deinit(struct profile_accounts *accounts);
void profile_accounts_add(struct profile_accounts *accounts, const struct result_account *account);
void profile_accounts_add_counts(struct profile_accounts *accounts,
				 const struct result_counts *counts);

/* Once the rest of @profile has been surveyed. Reads its samples again, if it has any accounts. */
MUST_CHECK struct error *profile_accounts_settle(struct profile *profile);

/* The time in nanoseconds of a sample of @cycles, which the process @pid took. */
double profile_accounts_time(struct profile_accounts *accounts, const struct result_sample *sample,
			     uint32_t pid, uint64_t cycles);

/* The rest is for the files that implement the above. */

static inline struct profile_account *profile_history_at(const struct profile_accounts *accounts,
							 const struct profile_history *history,
							 size_t index)
{
	return &accounts->all.items[history->accounts.items[index]];
}

/* Makes the account with @number the last of its history, unless it is out of order. */
void profile_accounts_index(struct profile_accounts *accounts, uint32_t number);

/* The last account that begins before @time, or else the first. NULL if there is none at all. */
struct profile_account *profile_accounts_find(struct profile_accounts *accounts, uint32_t kind,
					      uint32_t id, uint64_t time);

/* Whether a notable part of the samples was lost at some time in @account. */
bool profile_accounts_had_loss(const struct profile_accounts *accounts,
			       const struct result_account *account);

/* The first of the two steps: nanoseconds for each cycle, on the sample's CPU at its time. */
double profile_accounts_cpu_factor(struct profile_accounts *accounts,
				   const struct result_sample *sample);

#endif
