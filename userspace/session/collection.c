// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "record/contents.h"
#include "sampler/driver/driver.h"
#include "session/parts.h"

#define DEFAULT_RING_SIZE (1 << 20)
#define STACKS_RING_SIZE (4 << 20)
#define DRAIN_INTERVAL (100 * MILLISECOND)

/* How long the start may wait for unwind tables. A command has done nothing yet that could be missed. */
#define ATTACH_PREPARATION (SECOND / 2)
#define COMMAND_PREPARATION (20 * SECOND)

static struct sampler_request make_request(const struct collection_plan *plan,
					   const struct targets *targets)
{
	size_t ring_size = plan->stacks || plan->switches ? STACKS_RING_SIZE : DEFAULT_RING_SIZE;

	return (struct sampler_request){
		.pids = targets->pids.items,
		.pid_count = plan->whole_system ? 0 : targets->pids.count,
		.without_children = plan->without_children,
		.by_cgroup = !plan->whole_system && plan->containers.count,
		.cpus = plan->cpus,
		.stacks = plan->stacks,
		.switches = plan->switches,
		.table_memory = plan->table_memory ?: driver_default_table_memory(),
		.ring_size = plan->ring_size ?: driver_default_ring_size(ring_size),
	};
}

static bool samples_kernel(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		if (events->items[i].config.flags & SAMPDRV_EVENT_KERNEL)
			return true;
	}
	return false;
}

/* Learns of the targets as they are now, and gets ready for their first samples. */
static struct error *attach(struct collection *collection)
{
	struct feature_context *context = &collection->context;
	struct error *error;

	/* That takes a good part of a second, which would otherwise head a quiet machine's profile. */
	if (!request_has_targets(context->request) && samples_kernel(context->request->events))
		contents_copy_kernel_now(context->contents);
	if (collection->plan->pids.count || collection->plan->process_names.count)
		collection_find_descendants(context);
	error = context->sampler->operations->list(context->sampler, context->sink);
	error = error ?: collection_follow_containers(context);
	if (error)
		return error;
	recorder_prepare(context->recorder, &collection->loop,
			 context->targets->preview.count ? COMMAND_PREPARATION :
							   ATTACH_PREPARATION);
	features_for_each(joined, context, attach)
		error = error ?: joined->feature->attach(joined->state);
	return error;
}

static struct error *start(struct collection *collection)
{
	struct feature_context *context = &collection->context;
	const struct sampler_request *request = context->request;
	struct error *error;

	context->sampler = collection->choice.sampler;
	family_init(&context->family, request->pids, request->pid_count,
		    !request->without_children);
	recorder_create(context);
	collection_add_features(context);
	error = attach(collection);
	if (error || !collection->plan->starts_paused)
		return error ?: collection_start_sampler(context);
	collection_pause(collection);
	context->awaits_resume = true;
	return NULL;
}

static void announce(struct collection *collection, const struct error *control_error)
{
	struct feature_context *context = &collection->context;
	struct collection_start start = {
		.run = &collection->run,
		.result = collection->directory.path,
		.has_counters_to_itself = collection->choice.kind == SAMPLER_PMU,
		.paused_watchdog = context->sampler->paused_watchdog,
		.control_error = control_error,
	};

	collection->target = collection_describe_targets(collection);
	collection->run = (struct result_run){
		.analysis = collection->plan->analysis,
		.sampler = sampler_name(collection->choice.kind),
		.sampler_reason = collection->choice.reason,
		.target = collection->target,
		.start_time = context->start_time,
	};
	stats_describe_run(&collection->run, &collection->host, context->sampler,
			   collection->request.events);
	if (context->observer->started)
		context->observer->started(context->observer, &start);
}

/* The start is announced before the command runs, so that it does not cut into that one's output. */
static struct error *begin(struct collection *collection, const struct error *control_error)
{
	struct feature_context *context = &collection->context;
	struct error *error = start(collection);

	if (error)
		return error;
	collection->start_time = clock_now();
	context->start_time = context->sampler->time;
	context->stats.counts.time = collection->segment_time = context->start_time;
	announce(collection, control_error);
	features_call(context, change, COLLECTION_BEGUN);
	error = targets_release(&collection->targets);
	if (error)
		return error;
	recorder_begin(context->recorder, &collection->run);
	collection->sampler_note = context->sampler->note;
	collection_open_segment(collection);
	collection_save(collection, false);
	return NULL;
}

/* Returns whether a signal has come. */
static bool wait_for_work(struct collection *collection)
{
	const struct sampler *sampler = collection->context.sampler;
	uint64_t due = collection->resume_after ?: collection->plan->duration;
	struct loop *loop = &collection->loop;

	loop_watch(loop, sampler->fd);
	loop_watch(loop, targets_fd(&collection->targets));
	loop_watch(loop, collection->control.fd);
	loop_wake_within(loop, collection->stop_request ? 0 : DRAIN_INTERVAL);
	if (sampler->time < sampler->fast_drain_until)
		loop_wake_within(loop, SAMPLER_FAST_DRAIN_INTERVAL);
	if (due)
		loop_wake_within(loop, due - MIN(clock_now() - collection->start_time, due));
	features_call(&collection->context, watch, loop);
	return loop_wait(loop);
}

static bool is_due_to_resume(const struct collection *collection)
{
	return collection->context.wants_resume ||
	       (collection->resume_after &&
		clock_now() - collection->start_time >= collection->resume_after);
}

/* Returns the reason for stopping, to be freed. */
static char *sample_until_stopped(struct collection *collection)
{
	struct feature_context *context = &collection->context;
	char *reason;

	while (!(reason = collection_reason_to_stop(collection, wait_for_work(collection)))) {
		context->sampler->operations->drain(context->sampler, context->sink);
		features_call(context, tick);
		if (is_due_to_resume(collection))
			collection_note_error(context, collection_resume(collection));
		collection_obey(collection);
		collection_save_when_due(collection);
	}
	return reason;
}

static void stop(struct collection *collection, const char *reason)
{
	struct feature_context *context = &collection->context;
	struct sampler *sampler = context->sampler;

	if (!context->is_paused)
		collection_pause_sampler(context);
	sampler->operations->stop(sampler);
	sampler->operations->drain(sampler, context->sink);
	features_call(context, stop);
	if (sampler->ending == SAMPDRV_ENDING_OVERWRITTEN)
		result_add_note(context->writer, "another tool overwrote the counters' registers, "
						 "so the last 250 ms may be wrong or missing");
	collection_save(collection, false);
	if (context->observer->stopped)
		context->observer->stopped(context->observer, reason);
}

/* The counters and the watchdog are given back before the wait for the last copies. */
static struct error *finish(struct collection *collection, const char *reason)
{
	struct feature_context *context = &collection->context;
	struct recorder *recorder = context->recorder;
	enum sampdrv_ending ending = context->sampler->ending;

	context->sampler = NULL;
	choice_deinit(&collection->choice);
	features_call(context, finish, &collection->loop);
	if (!recorder_has_failed(recorder))
		result_add_end(context->writer, reason);
	result_writer_flush(context->writer);
	if (recorder_has_failed(recorder) || !ending || ending == SAMPDRV_ENDING_ADMINISTRATOR)
		return recorder_take_error(recorder);
	return error_remedy(error_new("the collection was cut short: %s",
				      collection_describe_ending(ending)),
			    "collect again, with no other tool at the counters and the same CPUs");
}

static struct error *record(struct collection *collection, struct collection_outcome *outcome)
{
	struct feature_context *context = &collection->context;
	struct error *control_error = control_init(&collection->control, &collection->directory);
	struct error *error;

	collection->request = make_request(collection->plan, &collection->targets);
	error = choice_init(&collection->choice, &collection->plan->preference,
			    &collection->request);
	error = error ?: begin(collection, control_error);
	error_destroy(control_error);
	if (error) {
		control_withdraw(&collection->control);
		if (context->contents)
			contents_discard(context->contents);
		result_directory_discard(&collection->directory);
	} else {
		AUTO_FREE char *reason = sample_until_stopped(collection);

		stop(collection, reason);
		error = finish(collection, reason);
		collection_answer_last(collection, error);
		outcome->result = xstrdup(collection->directory.path);
	}
	choice_deinit(&collection->choice);
	features_destroy(context);
	recorder_destroy(context->recorder);
	family_deinit(&context->family);
	stats_deinit(&context->stats);
	control_deinit(&collection->control);
	free(collection->target);
	result_directory_deinit(&collection->directory);
	return error;
}

struct error *collection_run(const struct collection_plan *plan,
			     struct collection_observer *observer,
			     struct collection_outcome *outcome)
{
	struct collection collection = {
		.plan = plan,
		.context = { .plan = plan,
			     .request = &collection.request,
			     .observer = observer,
			     .control = &collection.control,
			     .targets = &collection.targets,
			     .containers = containers_create(""),
			     .directory = &collection.directory,
			     .next_segment = collection_next_segment },
		.loop.signals = &collection.signals,
		.resume_after = plan->resume_after,
	};
	struct error *error;

	*outcome = (struct collection_outcome){};
	targets_init(&collection.targets);
	error = signals_init(&collection.signals) ?: collection_find_targets(&collection);
	if (!error)
		error = result_directory_init(&collection.directory, plan->result_pattern,
					      plan->analysis_code);
	if (!error)
		error = record(&collection, outcome);
	containers_destroy(collection.context.containers);
	collection_await_command(&collection);
	targets_deinit(&collection.targets);
	loop_deinit(&collection.loop);
	signals_deinit(&collection.signals);
	outcome->command_status = collection.targets.status;
	return error;
}
