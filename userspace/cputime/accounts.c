// SPDX-License-Identifier: GPL-2.0-only
#include "cputime/accounts.h"

#include "base/clock.h"
#include "cgroup/layout.h"

/* Reading the accounts takes at most this part of a CPU. */
#define ROUND_PART 500

/* /proc rounds each of a parent's two sums down to 10 ms, so it may gain this much later. */
#define ROUNDING (20 * MILLISECOND)

void accounts_init(struct accounts *accounts, const struct feature_context *context, uint32_t event)
{
	const struct sampler_request *request = context->request;

	*accounts = (struct accounts){ context,		 request,
				       context->sampler, features_find(context, &quotas_feature),
				       &context->family, event };
	accounts->modes = request->events->items[event].config.flags;
	accounts->counted_modes = sampler_modes(accounts->sampler, &request->events->items[event]);
	/* The kernel does not tell on which CPUs the time was spent. */
	accounts->has_targets = request_has_targets(request) && !request->cpus.limited;
	context->tasks->lists_sampled = !accounts->sampler->tells_final_time &&
					!request->events->items[event].clock &&
					accounts->counted_modes == ACCOUNTS_BOTH_MODES;
}

void accounts_deinit(struct accounts *accounts)
{
	map_free_values(&accounts->processes);
	vector_deinit(&accounts->cgroups);
}

void accounts_name_user(struct accounts *accounts, uint32_t thread, uint64_t time)
{
	if (time <= accounts->targets.thread_time)
		return;
	accounts->targets.thread = thread;
	accounts->targets.thread_time = time;
}

/* All the CPU time that the machine has had since then. */
static uint64_t most_time_since(const struct accounts *accounts, uint64_t time)
{
	return (proc_records_now() - time) * accounts->sampler->cpu_limit;
}

static bool lies_in_another(const struct strings *paths, size_t index)
{
	for (size_t i = 0; i < paths->count; i++) {
		const char *rest = cgroup_path_below(paths->items[index], paths->items[i]);

		if (rest && (*rest || i < index))
			return true;
	}
	return false;
}

/*
 * Returns what the cgroup has used since the last reading. One that is new at its path counts from
 * its beginning, if all of that can have been since then.
 */
static uint64_t read_cgroup(struct accounts *accounts, struct cgroup_account *account,
			    const char *path)
{
	uint64_t id = cgroup_tree_id(containers_tree(accounts->quotas->containers), path);
	struct cpu_usage now, before = account->usage;

	if (!quotas_read_usage(accounts->quotas, path, &now))
		return 0;
	if (id != account->id)
		before = now.user + now.kernel <=
					 most_time_since(accounts, accounts->targets.begin) ?
				 (struct cpu_usage){} :
				 now;
	*account = (struct cgroup_account){ id, now };
	accounts->split.user += now.user - MIN(before.user, now.user);
	accounts->split.kernel += now.kernel - MIN(before.kernel, now.kernel);
	return cpu_usage_in(now, accounts->modes) -
	       MIN(cpu_usage_in(before, accounts->modes), cpu_usage_in(now, accounts->modes));
}

/* Time without samples is shown in the cgroup, if only one has used any. */
static void read_cgroups(struct accounts *accounts, bool is_first)
{
	static const char name[] = "[not sampled]";
	const struct strings *paths = containers_selected(accounts->quotas->containers);
	struct result_thread thread = { .process_name = name, .thread_name = name };
	uint64_t total = 0;

	for (size_t i = 0; accounts->request->by_cgroup && i < paths->count; i++) {
		uint64_t time;

		if (i == accounts->cgroups.count)
			vector_push(&accounts->cgroups, (struct cgroup_account){});
		if (lies_in_another(paths, i))
			continue;
		time = read_cgroup(accounts, &accounts->cgroups.items[i], paths->items[i]);
		if (time)
			thread.cgroup = total ? 0 : accounts->cgroups.items[i].id;
		total += time;
	}
	if (is_first || !total)
		return;
	accounts->targets.time += total;
	accounts_name_user(accounts,
			   thread.cgroup ?
				   recorder_add_thread(accounts->context->recorder, &thread) :
				   RESULT_NO_THREAD,
			   total);
}

void accounts_begin(struct accounts *accounts)
{
	accounts->start_time = accounts->targets.begin = proc_records_now();
	accounts->pause_time = UINT64_MAX;
	if (accounts->has_targets)
		read_cgroups(accounts, true);
	accounts_begin_processes(accounts);
	accounts->targets = (struct target_account){ accounts->start_time };
}

/*
 * When a parent waits for a child, it gains all of the child's time. Only what goes beyond that of
 * the processes seen to go is new: children that were too short-lived to be read, and the last of
 * the others. A parent that is no target gains nothing that we see, so that credit soon lapses.
 * A container's init also waits for strangers, whose time may be older than the collection.
 */
static uint64_t unseen_children_time(struct accounts *accounts)
{
	struct target_account *targets = &accounts->targets;
	uint64_t time = targets->children_time;

	for (int round = 1; round >= 0; round--) {
		uint64_t known = MIN(time, targets->gone_time[round]);

		time -= known;
		targets->gone_time[round] -= known;
	}
	targets->gone_time[1] = targets->gone_time[0] + MIN(targets->gone_time[1], ROUNDING);
	return time <= most_time_since(accounts, accounts->start_time) + ROUNDING ? time : 0;
}

static void record_targets(struct accounts *accounts)
{
	struct target_account *targets = &accounts->targets;
	struct result_account account = {
		.kind = RESULT_ACCOUNT_TARGETS,
		.event = accounts->event,
		.flags = (accounts->sampler->reach == REACH_THREADS ? RESULT_ACCOUNT_PARTIAL : 0) |
			 (accounts->modes == ACCOUNTS_BOTH_MODES ? 0 : RESULT_ACCOUNT_COARSE),
		.begin = targets->begin,
	};

	read_cgroups(accounts, false);
	account.end = proc_records_now();
	account.thread = targets->thread_time ? targets->thread : RESULT_NO_THREAD;
	account.time = targets->time + unseen_children_time(accounts);
	result_add_account(accounts->context->writer, &account);
	*targets = (struct target_account){ account.end, .gone_time[1] = targets->gone_time[1] };
}

void accounts_record(struct accounts *accounts, bool at_once)
{
	uint64_t before;

	if (accounts->pause_time != UINT64_MAX || (!at_once && clock_now() < accounts->next_round))
		return;
	before = clock_read(CLOCK_THREAD_CPUTIME_ID);
	accounts_record_processes(accounts);
	if (accounts->has_targets)
		record_targets(accounts);
	accounts->next_round = clock_now() +
			       (clock_read(CLOCK_THREAD_CPUTIME_ID) - before) * ROUND_PART;
}

void accounts_end(struct accounts *accounts)
{
	accounts_record(accounts, true);
	accounts->pause_time = MIN(accounts->pause_time, proc_records_now());
}

double accounts_user_share(const struct accounts *accounts)
{
	uint64_t all = accounts->split.user + accounts->split.kernel;

	return all ? (double)accounts->split.user / (double)all : 1;
}
