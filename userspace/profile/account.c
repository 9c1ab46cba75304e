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
	struct profile_range *last = vector_last(&accounts->losses);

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

bool profile_accounts_had_loss(const struct profile_accounts *accounts,
			       const struct result_account *account)
{
	const struct profile_range *losses = accounts->losses.items;
	size_t before = count_leading(i, accounts->losses.count, losses[i].end <= account->begin);

	return before < accounts->losses.count && losses[before].begin < account->end;
}

void profile_accounts_index(struct profile_accounts *accounts, uint32_t number)
{
	const struct result_account *account = &accounts->all.items[number].recorded;
	struct profile_history *history = map_obtain(&accounts->histories,
						     key_of(account->kind, account->id),
						     sizeof(*history), SIZE_MAX);
	const uint32_t *last = vector_last(&history->accounts);

	if (!last || accounts->all.items[*last].recorded.begin <= account->begin)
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
	struct profile_history *history = map_get(&accounts->histories, key_of(kind, id));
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
