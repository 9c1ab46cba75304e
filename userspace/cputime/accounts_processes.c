// SPDX-License-Identifier: GPL-2.0-only
/* The accounts of single processes: of the targets, and of any other that has samples of cycles. */
#include "base/clock.h"
#include "cputime/accounts.h"

/* Between rounds, a clock is read this often, and recorded once it has gained that much. */
#define TICK_INTERVAL (15 * MILLISECOND)
#define EXTRA_RECORD_TIME (100 * MILLISECOND)

/* A process that ends with less has too few samples for a record to tell anything. */
#define LEAST_FINAL_TIME (10 * MILLISECOND)

/* Each process has its own account, so what is left of the targets' is the children's if any ended. */
#define CHILDREN_FIRST (UINT64_C(1) << 62)

/* Times are totals, as last read. */
struct process_account {
	uint32_t pid;
	uint64_t begin; /* of its next record */
	uint64_t recorded; /* in the modes that the sampler counts */
	uint64_t recorded_forbidden;
	uint64_t own; /* in those that were asked for, as is the next */
	uint64_t children;
	uint64_t clock; /* at the last round */
	uint64_t own_time; /* when `own` was read between rounds */
	struct cpu_usage split; /* of its own and its children's */
	bool is_member; /* of the family */
	bool has_new_threads; /* since `begin` */
	bool has_exited; /* if it runs on, its inherited events were closed by an exec */
	bool is_gone; /* it is kept for one more round, in which its EXIT record may come */
	bool knows_guests;
	bool runs_guests;
	/* Its thread in the result, which is good while the next two hold. */
	uint32_t thread;
	uint32_t segment;
	uint32_t renamings;
};

/* What a round finds. */
struct reading {
	uint64_t counted; /* a total, in the modes that the sampler counts */
	uint64_t own; /* this and the rest are since the last reading */
	uint64_t children;
	struct cpu_usage split;
};

static bool counts_cycles(const struct accounts *accounts)
{
	return !accounts->request->events->items[accounts->event].clock;
}

static struct process *process_of(const struct accounts *accounts, uint32_t pid)
{
	return map_get(&accounts->context->tasks->processes, pid);
}

/* A late interrupt can bring a stray sample of a process that was not being sampled. */
static bool has_samples(const struct accounts *accounts, uint32_t pid)
{
	const struct process *process = process_of(accounts, pid);

	return process && process->is_sampled &&
	       (!accounts->request->by_cgroup || family_has(accounts->family, pid) ||
		containers_are_selected(accounts->quotas->containers, process->sampled_cgroup));
}

/* One that lies in a selected cgroup is in that one's account. */
static bool adds_to_targets(const struct accounts *accounts, const struct process_account *account)
{
	const struct process *process = process_of(accounts, account->pid);

	return account->is_member && !account->is_gone &&
	       !(accounts->request->by_cgroup && process &&
		 containers_are_selected(accounts->quotas->containers,
					 process->sampled_cgroup ?: process->cgroup));
}

static uint32_t thread_of(struct accounts *accounts, struct process_account *account)
{
	const struct process *process = process_of(accounts, account->pid);
	struct result_writer *writer = accounts->context->writer;
	char name[TASK_NAME_SIZE + 1] = "";
	struct result_thread thread = { account->pid, account->pid, .process_name = name,
					.thread_name = name };

	if (!accounts->has_targets)
		return RESULT_NO_THREAD;
	if (account->segment == writer->segment &&
	    (!process || account->renamings == process->renamings))
		return account->thread;
	if (process) {
		memcpy(name, process->name, sizeof(name));
		thread.inner_pid = thread.inner_tid = process->inner_pid;
		thread.cgroup = process->sampled_cgroup ?: process->cgroup;
		account->renamings = process->renamings;
	} else {
		proc_read_name(account->pid, name);
	}
	account->segment = writer->segment;
	return account->thread = recorder_add_thread(accounts->context->recorder, &thread);
}

static uint32_t thread_of_children(struct accounts *accounts, const struct process_account *account)
{
	const struct process *parent = process_of(accounts, account->pid);
	AUTO_FREE char *name = xasprintf("[children of %s]", parent ? parent->name : "[unknown]");

	if (!accounts->has_targets)
		return RESULT_NO_THREAD;
	return recorder_add_thread(accounts->context->recorder,
				   &(struct result_thread){ .cgroup = parent ? parent->cgroup : 0,
							    .process_name = name,
							    .thread_name = name });
}

static bool counts_both_modes(const struct accounts *accounts)
{
	return accounts->counted_modes == ACCOUNTS_BOTH_MODES;
}

static bool may_have_gaps(const struct accounts *accounts, const struct process_account *account)
{
	const struct sampler *sampler = accounts->sampler;

	return sampler->gap_time >= account->begin || accounts->request->cpus.limited ||
	       (sampler->skips_guests && account->runs_guests) ||
	       (sampler->reach == REACH_THREADS &&
		(account->has_new_threads || account->has_exited));
}

/* @counted is its total at the time @end. */
static void write_account(struct accounts *accounts, struct process_account *account, uint64_t end,
			  uint64_t counted)
{
	struct process *process = process_of(accounts, account->pid);
	struct result_account record = {
		.kind = RESULT_ACCOUNT_PROCESS,
		.event = accounts->event,
		.id = account->pid,
		.thread = thread_of(accounts, account),
		.flags = (may_have_gaps(accounts, account) ? RESULT_ACCOUNT_PARTIAL : 0) |
			 (counts_both_modes(accounts) ? 0 : RESULT_ACCOUNT_COARSE),
		.begin = account->begin,
		.end = end,
		.time = accounts_advance(&account->recorded, counted),
	};

	record.forbidden_time = accounts_advance(&account->recorded_forbidden,
						 account->own - MIN(counted, account->own));
	result_add_account(accounts->context->writer, &record);
	account->begin = end;
	account->has_new_threads = false;
	if (process)
		process->is_sampled = false;
}

static bool needs_details(const struct accounts *accounts, const struct process_account *account)
{
	return account->is_member || !counts_both_modes(accounts);
}

static void read_details(const struct accounts *accounts, struct process_account *account,
			 struct reading *reading)
{
	struct process_usage usage;

	if (!cpu_usage_of_process(account->pid, &usage))
		return;
	account->knows_guests = true;
	account->runs_guests = usage.guest;
	/* Beside cgroups, there is no telling which children are in their accounts already. */
	if (!accounts->family->follows_children || accounts->request->by_cgroup)
		usage.children = (struct cpu_usage){};
	if (!counts_both_modes(accounts))
		reading->counted = cpu_usage_in(usage.own, accounts->counted_modes);
	if (accounts->modes != ACCOUNTS_BOTH_MODES)
		reading->own = accounts_advance(&account->own, reading->counted);
	reading->children = accounts_advance(&account->children,
					     cpu_usage_in(usage.children, accounts->modes));
	reading->split.user = accounts_advance(&account->split.user,
					       usage.own.user + usage.children.user);
	reading->split.kernel = accounts_advance(&account->split.kernel,
						 usage.own.kernel + usage.children.kernel);
}

/* Returns false if the process is gone, or another has its pid. One whose clock stands still has waited for no child. */
static bool read_process(const struct accounts *accounts, struct process_account *account,
			 bool wants_details, struct reading *reading)
{
	uint64_t clock;

	*reading = (struct reading){ account->recorded };
	if (!cpu_clock_of_process(account->pid, &clock) || clock < account->clock)
		return false;
	if (!accounts_advance(&account->clock, clock))
		return true;
	if (counts_both_modes(accounts))
		reading->counted = clock;
	if (accounts->modes == ACCOUNTS_BOTH_MODES)
		reading->own = accounts_advance(&account->own, clock);
	if (wants_details)
		read_details(accounts, account, reading);
	return true;
}

/* Between rounds: the process's clock showed @clock at @time. */
static void note_clock(struct accounts *accounts, struct process_account *account, uint64_t time,
		       uint64_t clock)
{
	uint64_t gain = accounts_advance(&account->own, clock);

	accounts->targets.time += adds_to_targets(accounts, account) ? gain : 0;
	account->own_time = time;
}

/* Records what note_clock() was last told, if that has gained at least @least. */
static void record_clock(struct accounts *accounts, struct process_account *account, uint64_t least)
{
	if (account->own_time > account->begin && account->own >= account->recorded + least &&
	    has_samples(accounts, account->pid))
		write_account(accounts, account, account->own_time, account->own);
}

static void note_gone(struct accounts *accounts, struct process_account *account)
{
	record_clock(accounts, account, LEAST_FINAL_TIME);
	if (adds_to_targets(accounts, account))
		accounts->targets.gone_time[0] += account->own + account->children;
	account->is_gone = true;
}

static struct process_account *create(struct accounts *accounts, uint32_t pid, uint64_t time)
{
	struct process_account *account = xcalloc(1, sizeof(*account));

	*account = (struct process_account){ pid, time,
					     .is_member = family_has(accounts->family, pid) };
	free(map_put(&accounts->processes, pid, account));
	return account;
}

void accounts_add_process(void *state, uint32_t pid)
{
	struct accounts *accounts = state;
	struct process_account *account;
	struct reading before;

	if (!accounts->start_time ||
	    !(counts_cycles(accounts) || family_has(accounts->family, pid)))
		return;
	account = create(accounts, pid, proc_records_now());
	if (read_process(accounts, account, needs_details(accounts, account), &before)) {
		account->recorded = before.counted;
		account->recorded_forbidden = account->own - MIN(before.counted, account->own);
	} else {
		free(map_remove(&accounts->processes, pid));
	}
}

void accounts_begin_processes(struct accounts *accounts)
{
	AUTO_FREE struct proc_ids members = family_list(accounts->family);

	map_free_values(&accounts->processes);
	vector_for_each(pid, &members)
		accounts_add_process(accounts, *pid);
	/* One that was gone may have been waited for after its parent was read. */
	if (accounts->processes.count < members.count)
		vector_for_each(pid, &members)
			if (map_get(&accounts->processes, *pid))
				accounts_add_process(accounts, *pid);
	map_for_each(slot, &accounts->context->tasks->processes)
		if (!family_has(accounts->family, slot->key))
			accounts_add_process(accounts, slot->key);
}

/* Returns false if the process is gone. */
static bool record_process(struct accounts *accounts, struct process_account *account)
{
	bool wants_details = needs_details(accounts, account) ||
			     (accounts->sampler->skips_guests && !account->knows_guests);
	struct reading reading;

	if (!account->is_member && !has_samples(accounts, account->pid))
		return process_of(accounts, account->pid);
	if (!read_process(accounts, account, wants_details, &reading))
		return false;
	if (reading.counted > account->recorded || reading.own)
		write_account(accounts, account, proc_records_now(), reading.counted);
	if (!adds_to_targets(accounts, account) || !(reading.own + reading.children))
		return true;
	accounts->targets.time += reading.own;
	accounts->targets.children_time += reading.children;
	accounts->split.user += reading.split.user;
	accounts->split.kernel += reading.split.kernel;
	if (reading.children)
		accounts_name_user(accounts, thread_of_children(accounts, account),
				   CHILDREN_FIRST + reading.children);
	else
		accounts_name_user(accounts, thread_of(accounts, account), reading.own);
	return true;
}

void accounts_tick(void *state)
{
	struct accounts *accounts = state;
	struct tasks *tasks = accounts->context->tasks;
	uint64_t clock;

	if (!tasks->lists_sampled || accounts->pause_time != UINT64_MAX ||
	    accounts->sampler->time - accounts->tick_time < TICK_INTERVAL)
		return;
	accounts->tick_time = accounts->sampler->time;
	vector_for_each(pid, &tasks->sampled) {
		struct process_account *account = map_get(&accounts->processes, *pid);

		if (!account || account->is_gone || account->own_time > accounts->tick_time ||
		    !cpu_clock_of_process(*pid, &clock))
			continue;
		note_clock(accounts, account, proc_records_now(), clock);
		record_clock(accounts, account, EXTRA_RECORD_TIME);
	}
	tasks->sampled.count = 0;
}

/*
 * A child can be read, and then be waited for just before its parent is read. It must be found gone
 * in the same round, or all of its time since its birth would pass for new.
 */
void accounts_record_processes(struct accounts *accounts)
{
	uint64_t clock;

	map_for_each_safe(slot, &accounts->processes) {
		struct process_account *account = slot->value;

		if (account->is_gone)
			free(map_remove(&accounts->processes, slot->key));
		else if (!record_process(accounts, account))
			note_gone(accounts, account);
	}
	map_for_each(slot, &accounts->processes)
		if (accounts->targets.children_time && adds_to_targets(accounts, slot->value) &&
		    !cpu_clock_of_process(slot->key, &clock))
			note_gone(accounts, slot->value);
}

static void notice_fork(struct accounts *accounts, const struct sampdrv_task *record)
{
	struct process_account *earlier = map_get(&accounts->processes, record->pid);

	if (record->time > accounts->pause_time || (earlier && earlier->begin >= record->time))
		return;
	if (earlier && !earlier->is_gone)
		note_gone(accounts, earlier);
	if (record->time < accounts->start_time)
		accounts_add_process(accounts, record->pid);
	else if (counts_cycles(accounts) || family_has(accounts->family, record->pid))
		create(accounts, record->pid, record->time);
}

static void notice_thread(struct accounts *accounts, const struct sampdrv_task *record)
{
	struct process_account *account = map_get(&accounts->processes, record->pid);

	if (!account)
		return;
	account->has_new_threads |= record->header.type == SAMPDRV_RECORD_FORK;
	account->has_exited |= record->header.type == SAMPDRV_RECORD_EXIT &&
			       record->tid == record->pid;
	if (record->header.size >= sizeof(*record) && record->cpu_time &&
	    counts_both_modes(accounts) && record->time > account->begin &&
	    record->time <= accounts->pause_time) {
		note_clock(accounts, account, record->time, record->cpu_time);
		record_clock(accounts, account, LEAST_FINAL_TIME);
	}
}

bool accounts_notice(void *state, const struct sampdrv_record *record)
{
	struct accounts *accounts = state;
	const struct sampdrv_task *task = (const void *)record;
	const struct sampdrv_cgroup *cgroup = (const void *)record;

	if (!accounts->start_time)
		return false;
	if (record->type == SAMPDRV_RECORD_FORK && task->pid == task->tid)
		notice_fork(accounts, task);
	else if (record->type == SAMPDRV_RECORD_FORK || record->type == SAMPDRV_RECORD_EXIT)
		notice_thread(accounts, task);
	/* What a process used before it entered a cgroup, or since it left, was not to be sampled. */
	else if (record->type == SAMPDRV_RECORD_CGROUP && accounts->request->by_cgroup &&
		 !family_has(accounts->family, cgroup->pid))
		accounts_add_process(accounts, cgroup->pid);
	return false;
}
