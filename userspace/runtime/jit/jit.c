// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/jit.h"

#include <sys/epoll.h>

#include "record/contents.h"
#include "record/recorder.h"
#include "runtime/jit/follower.h"

#define DRAIN_LAG (250 * MILLISECOND)
#define REQUEST_INTERVAL (250 * MILLISECOND)
#define FINISH_TIMEOUT (60 * SECOND)
#define MAX_FOLLOWERS 256
#define MAX_MEMORY (512 << 20) /* of all tables */
#define MAX_NOTES 8 /* for each process */

struct jit {
	const struct feature_context *context;
	VECTOR(struct jit_space *) spaces;
	int fd; /* readable when a follower has a message */
	size_t follower_count;
	struct worker reaper; /* never runs, but reaps the followers that were stopped */
	size_t memory;
	uint64_t time; /* of the last drain */
	uint64_t settled; /* every sample before this is in the result */
};

struct jit_space {
	struct jit *jit;
	uint64_t id;
	struct module *module; /* a reference */
	struct jit_table table;
	struct jit_follower follower;
	uint32_t pid;
	uint32_t inner_pid;
	uint32_t note_count;
	bool is_noticed;
	bool has_names;
	/* For the next request. */
	bool was_sampled;
	uint64_t version; /* of the space, when it was searched for a jitdump */
	uint64_t request_time;
};

static void *create(struct feature_context *context)
{
	struct jit *jit = xcalloc(1, sizeof(*jit));

	*jit = (struct jit){ context, .fd = epoll_create1(EPOLL_CLOEXEC) };
	return jit;
}

static void dismiss(struct jit_space *space)
{
	struct jit *jit = space->jit;

	if (!space->follower.worker.pid)
		return;
	jit->follower_count--;
	epoll_ctl(jit->fd, EPOLL_CTL_DEL, worker_fd(&space->follower.worker), NULL);
	worker_hand_over(&space->follower.worker, &jit->reaper);
}

static void destroy_space(struct jit_space *space)
{
	dismiss(space);
	space->jit->memory -= space->table.memory;
	space->module->jit = NULL;
	module_put(space->module);
	jit_table_deinit(&space->table);
	free(space);
}

static void destroy(void *state)
{
	struct jit *jit = state;

	vector_deinit_each(space, &jit->spaces, destroy_space(*space));
	worker_deinit(&jit->reaper, WORKER_GRACE);
	cleanup_close(&jit->fd);
	free(jit);
}

static void set_text(char **field, char *text)
{
	free(*field);
	*field = text;
}

static struct jit_space *find_space(struct jit *jit, struct space *space)
{
	struct module *module = space_generated(space);

	if (module->jit)
		return module->jit;
	module->jit = xcalloc(1, sizeof(*module->jit));
	*module->jit = (struct jit_space){ jit, space->id, module_get(module),
					   .table.writer = jit->context->writer };
	set_text(&module->path, xstrdup(jit_runtime_label(space->runtime)));
	set_text(&module->problem, xstrdup(jit_runtime_hint(space->runtime)));
	vector_push(&jit->spaces, module->jit);
	return module->jit;
}

static void note(struct jit_space *space, const char *text, const char *consequence)
{
	if (space->note_count++ >= MAX_NOTES)
		return;
	set_text(&space->module->debug_note,
		 xasprintf("process %u: %s%s", space->pid, text, consequence));
	contents_update(space->jit->context->contents, space->module);
}

/* Names that can no longer be replaced would come to be wrong. */
static void give_up(struct jit_space *space, const char *problem, uint64_t time)
{
	space->jit->memory -= space->table.memory;
	jit_table_close(&space->table, time);
	note(space, problem, ", so its code has no names from then on");
}

static void add_name(struct jit_space *space, const struct jit_name *name)
{
	struct jit *jit = space->jit;
	size_t before = space->table.memory;

	if (space->table.closed)
		return;
	if (!space->has_names) {
		space->has_names = true;
		set_text(&space->module->problem, xstrdup("its runtime did not name that code"));
		contents_update(jit->context->contents, space->module);
		space->table.module = space->module->id;
	}
	jit_table_add(&space->table, name, jit->settled);
	jit->memory += space->table.memory - before;
	if (space->table.overflowed || jit->memory > MAX_MEMORY)
		give_up(space, "it has more names than runsa keeps", name->time);
}

void jit_add_name(struct jit *jit, const struct sampdrv_mapping *place, const struct jit_name *name)
{
	struct space *mapped = map_get(&jit->context->tasks->spaces, place->address_space);
	struct jit_space *space = mapped ? find_space(jit, mapped) : NULL;

	if (!space)
		return;
	space->pid = place->pid;
	add_name(space, name);
}

/* A runtime announces its jitdump by mapping it. */
static void find_dump(const struct jit_space *space, const struct space *mapped,
		      struct jit_request *request)
{
	AUTO_FREE char *name = xasprintf("jit-%u.dump", space->inner_pid);

	vector_for_each(mapping, &mapped->mappings) {
		if (mapping->module && !strcmp(basename(mapping->module->path), name)) {
			request->dump_start = mapping->start;
			request->dump_end = mapping->end;
			snprintf(request->dump_path, PATH_MAX, "%s", mapping->module->path);
		}
	}
}

static void send_request(struct jit_space *space, bool always)
{
	const struct space *mapped = map_get(&space->jit->context->tasks->spaces, space->id);
	struct jit_request request = { .was_sampled = space->was_sampled &&
						      space->jit->context->plan->jit_attach };

	if (mapped && mapped->version != space->version)
		find_dump(space, mapped, &request);
	space->request_time = clock_now();
	if ((always || request.was_sampled || *request.dump_path) &&
	    !worker_send(&space->follower.worker, &request, sizeof(request), -1))
		return;
	space->version = mapped ? mapped->version : 0;
	space->was_sampled = false;
}

static void follow(struct jit_space *space, const struct space *mapped,
		   const struct sampdrv_sample *sample)
{
	struct jit *jit = space->jit;
	const struct process *process = map_get(&jit->context->tasks->processes, sample->pid);

	space->is_noticed = true;
	space->pid = sample->pid;
	space->inner_pid = process ? process->inner_pid : sample->pid;
	if (jit->follower_count == MAX_FOLLOWERS) {
		note(space, "its names were not looked for", ": 256 others were being followed");
	} else if (jit_follower_start(&space->follower,
				      &(struct jit_target){ sample->pid, sample->tid,
							    space->inner_pid, mapped->runtime,
							    sample->time, jit->context->start_time,
							    jit->context->plan->jit_attach,
							    mapped->inherited })) {
		epoll_ctl(jit->fd, EPOLL_CTL_ADD, worker_fd(&space->follower.worker),
			  &(struct epoll_event){ EPOLLIN });
		jit->follower_count++;
		send_request(space, true);
	} else {
		note(space, "its names were not looked for", ": runsa could not start a process");
	}
}

/* Begins to follow the names of a sampled process, whose frames may come only after it has gone. */
static void notice(void *state, struct space *space, const struct sampdrv_sample *sample)
{
	struct jit_space *names = space->has_generated_code ? find_space(state, space) : NULL;

	if (names && !names->is_noticed)
		follow(names, space, sample);
}

static bool name_frame(void *state, struct space *space, uint64_t address,
		       const struct sampdrv_sample *sample, struct result_frame *frame)
{
	struct jit *jit = state;
	struct jit_space *names = find_space(jit, space);
	const struct jit_space *parent = space->inherited ? space->inherited->jit : NULL;
	struct jit_name name;

	names->was_sampled = true;
	if (!names->is_noticed)
		follow(names, space, sample);
	names->table.module = contents_define(jit->context->contents, names->module);
	if (parent &&
	    jit_table_inherit(&names->table, &parent->table, address, space->fork_time, &name))
		add_name(names, &name);
	jit_table_sample(&names->table, address);
	*frame = (struct result_frame){ names->table.module, address };
	return true;
}

static void take_item(void *context, const struct jit_item *item)
{
	if (item->kind == JIT_ITEM_NAME)
		add_name(context, &item->name);
	else
		note(context, item->note, "");
}

/* @time is now, on the records' clock. */
static void hear(struct jit_space *space, uint64_t time, const char *verdict)
{
	struct jit_follower *follower = &space->follower;
	const char *problem;

	if (!follower->worker.pid)
		return;
	problem = jit_follower_poll(follower, take_item, space) ?: verdict;
	if (problem && !follower->is_done)
		give_up(space, problem, time - MIN(clock_now() - follower->last_heard, time));
	if (problem || follower->is_done || space->table.closed)
		dismiss(space);
}

/*
 * Returns false, and has destroyed @space, if it is of no more use. A follower outlives its space
 * if the process has done an exec.
 */
static bool tick_space(struct jit_space *space, uint64_t time)
{
	bool is_mapped = space->module->references > 1;

	hear(space, time, NULL);
	if (!is_mapped && !space->follower.worker.pid) {
		destroy_space(space);
		return false;
	}
	if (!is_mapped)
		jit_follower_finish(&space->follower);
	else if (space->follower.worker.pid &&
		 clock_now() - space->request_time >= REQUEST_INTERVAL)
		send_request(space, false);
	return true;
}

static void tick(void *state)
{
	struct jit *jit = state;
	uint64_t time = jit->context->sampler->time;

	jit->time = time;
	if (!recorder_has_backlog(jit->context->recorder))
		jit->settled = time - MIN(time, DRAIN_LAG);
	vector_filter(space, &jit->spaces, tick_space(*space, time));
	worker_reap(&jit->reaper);
}

static void watch(void *state, struct loop *loop)
{
	loop_watch(loop, ((struct jit *)state)->fd);
}

/* Takes the last names. */
static void finish(void *state, struct loop *loop)
{
	struct jit *jit = state;
	uint64_t began = clock_now();

	vector_for_each(space, &jit->spaces) {
		if ((*space)->follower.worker.pid) {
			send_request(*space, false);
			jit_follower_finish(&(*space)->follower);
		}
	}
	while (jit->follower_count) {
		bool late;

		watch(jit, loop);
		late = loop_wait_or_give_up(loop, began, FINISH_TIMEOUT);
		vector_for_each(space, &jit->spaces)
			hear(*space, jit->time + clock_now() - began,
			     late ? "runsa stopped waiting for its names" : NULL);
	}
	worker_reap(&jit->reaper);
}

const struct feature jit_feature = {
	.create = create,
	.destroy = destroy,
	.watch = watch,
	.tick = tick,
	.stop = tick,
	.finish = finish,
	.name_frame = name_frame,
	.defer_sample = notice,
};
