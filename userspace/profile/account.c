// SPDX-License-Identifier: GPL-2.0-only
#include "profile/account.h"

/* Between two records of statistics, a loss of one sample in this many is notable. */
#define NOTABLE_LOSS 50

static uint64_t key_of(uint32_t kind, uint32_t id)
{
	return (uint64_t)kind << 32 | id;
}

void profile_accounts_deinit(struct profile_accounts *accounts)
{
	map_for_each(slot, &accounts->histories)
		vector_deinit(&((struct profile_history *)slot->value)->accounts);
	map_free_values(&accounts->histories);
	vector_deinit(&accounts->all);
	vector_deinit(&accounts->losses);
}

void profile_accounts_add(struct profile_accounts *accounts, const struct result_account *account)
{
	if (accounts->all.count == PROFILE_MAX_ACCOUNTS)
		accounts->overflowed = true;
	else
		vector_push(&accounts->all, (struct profile_account){ *account, .factor = 1 });
}

/* Statistics may show a loss early or late, so the intervals on both sides count too. */
void profile_accounts_add_counts(struct profile_accounts *accounts,
				 const struct result_counts *counts)
{
	const struct result_counts *before = &accounts->counts;
	struct profile_range *last = accounts->losses.count ?
					     &accounts->losses.items[accounts->losses.count - 1] :
					     NULL;

	if (counts->time <= before->time)
		return;
	if (last && last->end == UINT64_MAX)
		last->end = counts->time;
	if (before->time &&
	    counts->lost > before->lost + (counts->stored - before->stored) / NOTABLE_LOSS) {
		if (last && (last->end >= accounts->earlier_time ||
			     accounts->losses.count == PROFILE_MAX_ACCOUNTS))
			last->end = UINT64_MAX;
		else
			vector_push(&accounts->losses,
				    (struct profile_range){ accounts->earlier_time, UINT64_MAX });
	}
	accounts->earlier_time = before->time;
	accounts->counts = *counts;
}

static int compare_with_loss(const void *key, const void *item)
{
	const struct result_account *account = key;
	const struct profile_range *loss = item;

	return account->end <= loss->begin ? -1 : account->begin >= loss->end;
}

bool profile_accounts_had_loss(const struct profile_accounts *accounts,
			       const struct result_account *account)
{
	return accounts->losses.count &&
	       bsearch(account, accounts->losses.items, accounts->losses.count,
		       sizeof(*accounts->losses.items), compare_with_loss);
}

struct profile_history *profile_accounts_history(const struct profile_accounts *accounts,
						 uint32_t kind, uint32_t id)
{
	return map_get(&accounts->histories, key_of(kind, id));
}

void profile_accounts_index(struct profile_accounts *accounts, uint32_t number)
{
	const struct result_account *account = &accounts->all.items[number].recorded;
	struct profile_history *history = profile_accounts_history(accounts, account->kind,
								   account->id);

	if (!history) {
		history = xcalloc(1, sizeof(*history));
		map_put(&accounts->histories, key_of(account->kind, account->id), history);
	} else if (profile_history_at(accounts, history, history->accounts.count - 1)
			   ->recorded.begin > account->begin) {
		return;
	}
	vector_push(&history->accounts, number);
}

static bool begins_before(const struct profile_accounts *accounts,
			  const struct profile_history *history, size_t index, uint64_t time)
{
	return index < history->accounts.count &&
	       profile_history_at(accounts, history, index)->recorded.begin < time;
}

/* Samples come nearly in order of time, so the last answer is mostly the next. */
struct profile_account *profile_accounts_find(struct profile_accounts *accounts, uint32_t kind,
					      uint32_t id, uint64_t time)
{
	struct profile_history *history = profile_accounts_history(accounts, kind, id);
	size_t count;

	if (!history)
		return NULL;
	if (begins_before(accounts, history, history->cursor, time) &&
	    !begins_before(accounts, history, history->cursor + 1, time))
		return profile_history_at(accounts, history, history->cursor);
	count = count_leading(i, history->accounts.count,
			      begins_before(accounts, history, i, time));
	history->cursor = count ? count - 1 : 0;
	return profile_history_at(accounts, history, history->cursor);
}

double profile_accounts_cpu_factor(struct profile_accounts *accounts,
				   const struct result_sample *sample)
{
	const struct profile_account *cpu = profile_accounts_find(accounts, RESULT_ACCOUNT_CPU,
								  sample->cpu, sample->time);

	return cpu ? cpu->factor : accounts->usual_factor;
}

double profile_accounts_time(struct profile_accounts *accounts, const struct result_sample *sample,
			     uint32_t pid, uint64_t cycles)
{
	const struct profile_account *process =
		profile_accounts_find(accounts, RESULT_ACCOUNT_PROCESS, pid, sample->time);

	return (double)cycles * profile_accounts_cpu_factor(accounts, sample) *
	       (process ? process->factor : 1);
}
