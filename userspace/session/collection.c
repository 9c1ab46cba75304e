// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>

#include "base/clock.h"
#include "sampler/driver/driver.h"
#include "session/parts.h"

#define DEFAULT_RING_SIZE (1 << 20)
#define STACKS_RING_SIZE (4 << 20)
#define DRAIN_INTERVAL (100 * MILLISECOND)
#define HASTY_INTERVAL (5 * MILLISECOND)
#define SAVE_INTERVAL (500 * MILLISECOND) /* what a sudden death can lose, with one drain */

/* How long the start may wait for unwind tables. A command has done nothing yet that could be missed. */
#define ATTACH_PREPARATION (SECOND / 2)
#define COMMAND_PREPARATION (20 * SECOND)

static bool samples_kernel(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		if (events->items[i].config.flags & SAMPDRV_EVENT_KERNEL)
			return true;
	}
	return false;
}

void collection_tell(struct collection *collection, const char *news)
{
	if (collection->observer->message)
		collection->observer->message(collection->observer, news);
}

uint64_t collection_data_size(const struct collection *collection)
{
	return window_size(&collection->flight.window, &collection->recorder.writer);
}

void collection_save(struct collection *collection)
{
	struct sampler *sampler = collection->choice.sampler;
	struct result_writer *writer = &collection->recorder.writer;
	struct stats *stats = &collection->stats;
	uint64_t sideband_lost = stats->books.sideband_lost;

	stats_update(stats, sampler, collection->request.events);
	collection->save_time = clock_now();
	family_sweep(&collection->recorder.family);
	if (stats->books.sideband_lost > sideband_lost) {
		tasks_notice_exits(&collection->recorder.tasks, sampler->time);
		collection_find_descendants(collection);
	}
	collection_record_accounts(collection, false);
	if (sampler->mishap)
		result_add_note(writer, steal(sampler->mishap));
	itt_call_roll(&collection->recorder.itt);
	if (collection->paused)
		result_add_pause(writer, collection->pause_time, sampler->time);
	quotas_record(&collection->quotas, collection->paused ? NULL : writer, sampler->time);
	stats_write(stats, window_start(&collection->flight.window), writer);
	result_writer_flush(writer);
	if (collection->observer->progress)
		collection->observer->progress(collection->observer,
					       collection->save_time - collection->start_time,
					       &stats->books, collection->paused);
}

static struct error *follow_containers(struct collection *collection)
{
	struct sampler *sampler = collection->choice.sampler;
	struct error *error = NULL;

	for (const char *path; !error && (path = containers_next_target(collection->containers));) {
		if (collection->request.by_cgroup)
			error = sampler->operations->add_cgroup(sampler, path);
	}
	return error;
}

/* Once there is something to lose, a container that cannot be followed is only noted. */
static void keep_following_containers(struct collection *collection)
{
	struct error *error = follow_containers(collection);

	if (error)
		result_add_note(&collection->recorder.writer, error->cause);
	error_destroy(error);
}

static struct error *list_tasks(struct collection *collection)
{
	struct sampler *sampler = collection->choice.sampler;
	struct recorder *recorder = &collection->recorder;
	struct error *error;

	recorder->unreleased = &collection->targets;
	if (collection_takes_everything(collection) && sampler->operations->load_table)
		recorder->sampled_own_pid = getpid();
	if (collection->plan->pids.count || collection->plan->process_names.count)
		collection_find_descendants(collection);
	error = sampler->operations->list(sampler, &recorder->sink) ?:
								      follow_containers(collection);
	if (!error)
		unwinder_prepare(&recorder->unwinder, sampler,
				 collection->targets.preview.count ? COMMAND_PREPARATION :
								     ATTACH_PREPARATION,
				 collection->signals.fd);
	return error;
}

static struct error *start_sampler(struct collection *collection)
{
	struct sampler *sampler = collection->choice.sampler;
	struct error *error;

	/* That takes a good part of a second, which would otherwise head a quiet machine's profile. */
	if (collection_takes_everything(collection) && samples_kernel(collection->request.events))
		contents_copy_kernel_now(&collection->recorder.contents);
	error = list_tasks(collection);
	if (!error)
		itt_attach(&collection->recorder.itt, sampler, &collection->request);
	if (error)
		return error;
	quotas_init(&collection->quotas, collection->containers, &collection->targets);
	collection_init_accounts(collection);
	if (!collection->plan->starts_paused)
		return collection_start_sampler(collection);
	collection_pause(collection);
	return NULL;
}

static void announce(struct collection *collection, const struct error *control_error)
{
	struct collection_start start = {
		.run = &collection->run,
		.result = collection->directory.path,
		.has_counters_to_itself = collection->choice.kind == SAMPLER_PMU,
		.paused_watchdog = collection->choice.sampler->paused_watchdog,
		.control_error = control_error,
	};

	collection->target = collection_describe_targets(collection);
	collection->run = (struct result_run){
		.analysis = collection->plan->analysis,
		.sampler = sampler_name(collection->choice.kind),
		.sampler_reason = collection->choice.reason,
		.target = collection->target,
		.start_time = collection->choice.sampler->time,
	};
	stats_describe_run(&collection->run, &collection->host, collection->choice.sampler,
			   collection->request.events);
	if (collection->observer->started)
		collection->observer->started(collection->observer, &start);
}

/* The start is announced before the command runs, so that it does not cut into that one's output. */
static struct error *begin(struct collection *collection, const struct error *control_error)
{
	struct sampler *sampler = collection->choice.sampler;
	struct error *error = start_sampler(collection) ?: collection_prepare_flight(collection);

	if (error)
		return error;
	collection->start_time = clock_now();
	announce(collection, control_error);
	collection_tell_trigger(collection);
	error = targets_release(&collection->targets);
	if (error)
		return error;
	recorder_begin(&collection->recorder, sampler, &collection->run);
	blocked_scan_begin(&collection->scan, collection->run.start_time);
	collection->stats.books.time = collection->run.start_time;
	collection->sampler_note = sampler->note;
	collection_open_segment(collection);
	collection_save(collection);
	return NULL;
}

/* Returns whether a signal has come. */
static bool wait_for_news(struct collection *collection)
{
	struct pollfd sources[] = {
		{ collection->signals.fd, POLLIN, 0 },
		{ collection->choice.sampler->fd, POLLIN, 0 },
		{ targets_fd(&collection->targets), POLLIN, 0 },
		{ containers_fd(collection->containers), POLLIN, 0 },
		{ worker_fd(&collection->recorder.contents.copiers[LANE_FILES].worker), POLLIN, 0 },
		{ worker_fd(&collection->recorder.text_copies.comparer.worker), POLLIN, 0 },
		{ worker_fd(&collection->recorder.unwinder.compilers[COMPILER_SMALL].worker),
		  POLLIN, 0 },
		{ worker_fd(&collection->recorder.unwinder.compilers[COMPILER_LARGE].worker),
		  POLLIN, 0 },
		{ collection->recorder.jit.fd, POLLIN, 0 },
		{ worker_fd(&collection->scan.worker), POLLIN, 0 },
		{ collection->control.fd, POLLIN, 0 },
	};
	uint64_t due = collection->resume_after ?: collection->plan->duration ?: UINT64_MAX;
	uint64_t elapsed = MIN(clock_now() - collection->start_time, due);
	const struct sampler *sampler = collection->choice.sampler;
	bool is_hasty = itt_wants_haste(&collection->recorder.itt) ||
			sampler->time < sampler->hasty_until;
	uint64_t interval = is_hasty ? HASTY_INTERVAL : DRAIN_INTERVAL;
	struct timespec timeout =
		clock_timespec(collection->stop_request ? 0 : MIN(interval, due - elapsed));

	return ppoll(sources, ARRAY_SIZE(sources), &timeout, NULL) > 0 && sources[0].revents;
}

static void resume_when_due(struct collection *collection)
{
	struct error *error = NULL;

	if (collection->recorder.itt.wants_resume ||
	    (collection->resume_after &&
	     clock_now() - collection->start_time >= collection->resume_after))
		error = collection_resume(collection);
	if (error)
		result_add_note(&collection->recorder.writer, error->cause);
	error_destroy(error);
}

static char *sample_until_stopped(struct collection *collection)
{
	struct sampler *sampler = collection->choice.sampler;
	char *reason;

	while (!(reason = collection_reason_to_stop(collection, wait_for_news(collection)))) {
		sampler->operations->drain(sampler, &collection->recorder.sink);
		switches_notice_loss(&collection->recorder, sampler);
		if (!collection->paused)
			blocked_scan_tick(&collection->scan, sampler->time,
					  window_span(&collection->flight.window, sampler->time));
		accounts_tend(&collection->recorder.accounts);
		recorder_tend(&collection->recorder, sampler->time);
		keep_following_containers(collection);
		resume_when_due(collection);
		collection_obey(collection);
		collection_tend_segments(collection);
		if (clock_now() - collection->save_time >= SAVE_INTERVAL)
			collection_save(collection);
	}
	return reason;
}

/* The counters and the watchdog are given back before the wait for the last copies. */
static struct error *finish(struct collection *collection, const char *reason)
{
	struct sampler *sampler = collection->choice.sampler;
	struct recorder *recorder = &collection->recorder;
	enum sampdrv_ending ending;

	if (!collection->paused)
		collection_pause_sampler(collection);
	sampler->operations->stop(sampler);
	sampler->operations->drain(sampler, &recorder->sink);
	blocked_scan_end(&collection->scan, sampler->time);
	recorder_tend(recorder, sampler->time);
	itt_finish(&recorder->itt);
	switches_note_loss(&recorder->switches, &recorder->writer, sampler);
	ending = sampler->ending;
	if (ending == SAMPDRV_ENDING_OVERWRITTEN)
		result_add_note(&recorder->writer,
				"another tool overwrote the counters' registers, "
				"so the last 250 ms may be wrong or missing");
	collection_save(collection);
	if (collection->observer->stopped)
		collection->observer->stopped(collection->observer, reason);
	choice_deinit(&collection->choice);

	recorder_finish(recorder, &collection->signals);
	collection_save_wanted(collection);
	if (!recorder_has_failed(recorder))
		result_add_end(&recorder->writer, reason);
	result_writer_flush(&recorder->writer);
	if (recorder_has_failed(recorder) || !ending || ending == SAMPDRV_ENDING_ADMINISTRATOR)
		return recorder_take_error(recorder);
	return error_remedy(error_new("the collection was cut short: %s",
				      collection_describe_ending(ending)),
			    "collect again, with no other tool at the counters and the same CPUs");
}

static struct error *record(struct collection *collection, struct collection_outcome *outcome)
{
	const struct collection_plan *plan = collection->plan;
	struct error *control_error = control_init(&collection->control, &collection->directory);
	struct error *error;

	collection->request = (struct sampler_request){
		.pids = collection->targets.pids.items,
		.pid_count = plan->whole_system ? 0 : collection->targets.pids.count,
		.without_children = plan->without_children,
		.by_cgroup = !plan->whole_system && plan->containers.count,
		.cpus = plan->cpus,
		.stacks = plan->stacks,
		.switches = plan->switches,
		.table_memory = plan->table_memory ?: driver_default_table_memory(),
		.ring_size = plan->ring_size ?:
				     driver_default_ring_size(plan->stacks || plan->switches ?
								      STACKS_RING_SIZE :
								      DEFAULT_RING_SIZE),
	};
	recorder_init(&collection->recorder, &collection->directory, collection->containers,
		      plan->stacks);
	family_init(&collection->recorder.family, collection->request.pids,
		    collection->request.pid_count, !plan->without_children);
	collection->recorder.jit.attaches = plan->jit_attach;
	blocked_scan_init(&collection->scan, &collection->recorder, &collection->request);
	if (plan->window)
		window_init(&collection->flight.window, &collection->recorder, plan->window,
			    plan->data_limit);
	error = choice_init(&collection->choice, &plan->preference, &collection->request) ?:
			begin(collection, control_error);
	error_destroy(control_error);
	if (error) {
		control_withdraw(&collection->control);
		contents_discard(&collection->recorder.contents);
		result_directory_discard(&collection->directory);
	} else {
		AUTO_FREE char *reason = sample_until_stopped(collection);

		error = finish(collection, reason);
		collection_answer_last(collection, error);
		outcome->result = xstrdup(collection->directory.path);
	}
	choice_deinit(&collection->choice);
	blocked_scan_deinit(&collection->scan);
	recorder_deinit(&collection->recorder);
	control_deinit(&collection->control);
	collection_deinit_flight(collection);
	cpu_speeds_deinit(&collection->speeds);
	stats_deinit(&collection->stats);
	free(collection->target);
	result_directory_deinit(&collection->directory);
	return error;
}

struct error *collection_run(const struct collection_plan *plan,
			     struct collection_observer *observer,
			     struct collection_outcome *outcome)
{
	struct collection collection = { .plan = plan,
					 .observer = observer,
					 .resume_after = plan->resume_after,
					 .containers = containers_create() };
	struct error *error;

	*outcome = (struct collection_outcome){};
	targets_init(&collection.targets);
	error = signals_init(&collection.signals) ?: collection_find_targets(&collection);
	if (!error)
		error = result_directory_init(&collection.directory, plan->result_pattern,
					      plan->analysis_code);
	if (!error)
		error = record(&collection, outcome);
	containers_destroy(collection.containers);
	collection_await_command(&collection);
	targets_deinit(&collection.targets);
	signals_deinit(&collection.signals);
	outcome->command_status = collection.targets.status;
	return error;
}
