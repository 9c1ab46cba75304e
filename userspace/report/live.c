// SPDX-License-Identifier: GPL-2.0-only
#include "report/live.h"

#define NO_CALLER "[no caller]"

struct counter {
	struct live *live;
	enum live_level level;
	bool *in_scope; /* for each thread */
	/* A callee, then its callers; NULL for one that is absent. */
	VECTOR(const struct profile_function *) chain;
	size_t step; /* plus one */
};

static struct live_view *last_view(const struct live *live)
{
	return &live->path.items[live->path.count - 1];
}

static void select_key(struct live_view *view, const struct live_key *key)
{
	for (size_t i = 0; i < LIVE_PARTS; i++) {
		free((char *)view->selected.names[i]);
		view->selected.names[i] = key->names[i] ? xstrdup(key->names[i]) : NULL;
	}
	view->selected.pid = key->pid;
}

static void pop_view(struct live *live)
{
	select_key(last_view(live), &(struct live_key){});
	live->path.count--;
}

void live_deinit(struct live *live)
{
	while (live->path.count)
		pop_view(live);
	vector_deinit(&live->path);
	dict_deinit(&live->rows);
}

static int compare_keys(const struct live_key *a, const struct live_key *b)
{
	int order = 0;

	for (size_t i = LIVE_PARTS; !order && i--;)
		order = strcmp(a->names[i] ?: "", b->names[i] ?: "");
	return order ?: ORDER(a->pid, b->pid);
}

static bool takes_thread(const struct live_key *key, const struct profile_thread *thread)
{
	const char *container = key->names[LIVE_CONTAINER], *process = key->names[LIVE_PROCESS];

	return (!container || !strcmp(container, thread->container->label)) &&
	       (!process || (key->pid == thread->pid && !strcmp(process, thread->process_name)));
}

static const struct profile_function *find_function(const struct profile_sequence *sequence,
						    const struct live_key *key)
{
	for (size_t i = 0; i < pool_count(&sequence->frames); i++) {
		const struct profile_function *function =
			profile_sequence_frame(sequence, i)->function;

		if (!strcmp(function->name, key->names[LIVE_FUNCTION]) &&
		    !strcmp(function->module->name, key->names[LIVE_MODULE]))
			return function;
	}
	return NULL;
}

static void find_scope(struct counter *counter)
{
	const struct live *live = counter->live;
	const struct profile_thread *threads = live->sequence->threads.items;

	for (size_t i = 0; i < live->sequence->threads.count; i++)
		counter->in_scope[i] = !threads[i].idle;
	for (const struct live_view *view = live->path.items; view < last_view(live); view++) {
		for (size_t i = 0; i < live->sequence->threads.count; i++)
			counter->in_scope[i] &= takes_thread(&view->selected, &threads[i]);
		if (view->selected.names[LIVE_FUNCTION])
			vector_push(&counter->chain,
				    find_function(live->sequence, &view->selected));
	}
}

/* A sample counts once towards a row's total, however often its stack leads there. */
static void count(struct counter *counter, struct live_key key, uint64_t weight, bool is_self)
{
	struct live_row *row = dict_get(&counter->live->rows, &key, sizeof(key),
					(struct live_row){ key });

	row->self = profile_add_weights(row->self, is_self ? weight : 0);
	row->total = profile_add_weights(row->total, row->last_step == counter->step ? 0 : weight);
	row->last_step = counter->step;
}

static struct live_key function_key(const struct counter *counter, const char *container,
				    const struct profile_call *call)
{
	const struct profile_function *function =
		profile_sequence_frame(counter->live->sequence, call->frame)->function;

	return (struct live_key){ { container, NULL, function->module->name, function->name } };
}

/* Whether the chain starts at *@call, which then becomes the call beyond it. */
static bool follow_chain(const struct counter *counter, const struct profile_call **call)
{
	const struct profile_sequence *sequence = counter->live->sequence;

	vector_for_each(function, &counter->chain) {
		if (*call == profile_sequence_call(sequence, 0) ||
		    profile_sequence_frame(sequence, (*call)->frame)->function != *function)
			return false;
		*call = profile_sequence_call(sequence, (*call)->caller);
	}
	return true;
}

/* Returns whether the view is about @step. */
static bool count_callers(struct counter *counter, const struct profile_step *step)
{
	const struct profile_sequence *sequence = counter->live->sequence;
	bool found = false;

	profile_sequence_for_each_call(call, sequence, step->call) {
		const struct profile_call *caller = call;

		if (!follow_chain(counter, &caller))
			continue;
		found = true;
		count(counter,
		      caller == profile_sequence_call(sequence, 0) ?
			      (struct live_key){ { NULL, NULL, "", NO_CALLER } } :
			      function_key(counter, NULL, caller),
		      step->weight, call == profile_sequence_call(sequence, step->call));
	}
	return found;
}

/* Returns whether the view is about @step. */
static bool count_step(struct counter *counter, const struct profile_step *step)
{
	const struct profile_sequence *sequence = counter->live->sequence;
	const struct profile_thread *thread = &sequence->threads.items[step->thread];
	const char *container = thread->container->label;

	if (counter->level == LIVE_CALLERS)
		return count_callers(counter, step);
	if (counter->level == LIVE_CONTAINERS)
		count(counter, (struct live_key){ { container } }, step->weight, true);
	else if (counter->level == LIVE_PROCESSES)
		count(counter,
		      (struct live_key){ { container, thread->process_name }, thread->pid },
		      step->weight, true);
	else
		profile_sequence_for_each_call(call, sequence, step->call)
			count(counter, function_key(counter, container, call), step->weight,
			      call == profile_sequence_call(sequence, step->call));
	return true;
}

static void count_steps(struct counter *counter)
{
	struct live *live = counter->live;

	dict_deinit(&live->rows);
	live->weight = live->samples = live->view_weight = 0;
	vector_for_each(step, &live->sequence->steps) {
		counter->step++;
		if (live->sequence->threads.items[step->thread].idle)
			continue;
		live->weight = profile_add_weights(live->weight, step->weight);
		live->samples += step->samples;
		if (counter->in_scope[step->thread] && count_step(counter, step))
			live->view_weight = profile_add_weights(live->view_weight, step->weight);
	}
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct live_row *a = first, *b = second;
	const struct live *live = context;
	bool by_total = live->by_total || last_view(live)->level == LIVE_CALLERS;
	int order = by_total ? 0 : ORDER(b->self, a->self);

	order = order ?: ORDER(b->total, a->total) ?: ORDER(b->self, a->self);
	return order ?: compare_keys(&a->key, &b->key);
}

static void make_rows(struct live *live)
{
	AUTO_FREE bool *in_scope = xcalloc(live->sequence->threads.count, sizeof(*in_scope));
	struct counter counter = { live, last_view(live)->level, .in_scope = in_scope };

	find_scope(&counter);
	count_steps(&counter);
	vector_deinit(&counter.chain);
	vector_sort_with(&live->rows, compare_rows, live);
	live->selected = 0;
	for (size_t i = 0; i < live->rows.count; i++)
		if (!compare_keys(&live->rows.items[i].key, &last_view(live)->selected))
			live->selected = i;
}

void live_show(struct live *live, const struct profile_sequence *sequence)
{
	if (!live->path.count)
		vector_push(&live->path, (struct live_view){ LIVE_FUNCTIONS });
	live->sequence = sequence;
	make_rows(live);
}

void live_move(struct live *live, long rows)
{
	if (!live->rows.count)
		return;
	live->selected = MIN((size_t)MAX((long)live->selected + rows, 0), live->rows.count - 1);
	select_key(last_view(live), &live->rows.items[live->selected].key);
}

/* A root of stacks, which is in no module, has no callers. */
void live_enter(struct live *live)
{
	enum live_level level = last_view(live)->level;

	if (!live->rows.count ||
	    (level >= LIVE_FUNCTIONS && !*live->rows.items[live->selected].key.names[LIVE_MODULE]))
		return;
	live_move(live, 0);
	vector_push(&live->path, (struct live_view){ MIN(level + 1, LIVE_CALLERS) });
	make_rows(live);
}

void live_leave(struct live *live)
{
	if (live->path.count > 1)
		pop_view(live);
	make_rows(live);
}

/* Rows that were entered in a wider view go on narrowing the new one. */
void live_switch(struct live *live, enum live_level level)
{
	while (live->path.count > 1 && last_view(live)[-1].level >= level)
		pop_view(live);
	pop_view(live);
	vector_push(&live->path, (struct live_view){ level });
	make_rows(live);
}

void live_toggle_order(struct live *live)
{
	live->by_total = !live->by_total;
	select_key(last_view(live), &(struct live_key){});
	make_rows(live);
}
