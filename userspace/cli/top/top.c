// SPDX-License-Identifier: GPL-2.0-only
#include "cli/top/top.h"

#include <math.h>
#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/options/plan.h"
#include "cli/options/values.h"
#include "cli/terminal/message.h"
#include "cli/terminal/terminal.h"
#include "cli/top/collector.h"
#include "cli/top/screen.h"
#include "output/number.h"
#include "query/warning.h"

#define DEFAULT_FREQUENCY "250"
#define DEFAULT_WINDOW (5 * SECOND)
#define DEFAULT_INTERVAL (2 * SECOND)
#define LEAST_INTERVAL (SECOND / 2) /* which is how often the collector writes */
#define FIRST_DELAY (700 * MILLISECOND)
#define SPARE_TIME (3 * SECOND) /* that is kept, so that nothing is dropped while it is read */
#define REST_FACTOR 4 /* a reading is followed by at least so many times its length */
#define CLOSING_ROWS 10

struct reading {
	struct profile profile;
	struct profile_query query;
	struct profile_sequence sequence;
};

struct top {
	struct collection_plan plan;
	struct profile_filter filter;
	uint64_t window;
	uint64_t interval;
	struct top_collector collector;
	struct reading *reading; /* the latest, or NULL */
	struct strings remarks; /* the heading, the sampler, then the warnings */
	struct live live;
	struct top_screen screen;
	bool has_ended; /* the collection, by itself */
};

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
	(void)number;
	is_interrupted = true;
}

static void destroy_reading(struct reading *reading)
{
	if (!reading)
		return;
	profile_sequence_deinit(&reading->sequence);
	profile_query_deinit(&reading->query);
	profile_deinit(&reading->profile);
	free(reading);
}

PRINTF_LIKE(2) static void remark(struct top *top, const char *format, ...)
{
	AUTO_FREE char *text = TEXT_FORMATTED(format);

	vector_push(&top->remarks, text_printable(text));
}

static void list_remarks(struct top *top)
{
	const struct profile_query *query = &top->reading->query;
	const struct profile *profile = query->profile;
	CLEANUP(strings_deinit) struct strings warnings = {};
	AUTO_FREE char *sampler = profile_describe_sampler(profile);
	double use = live_cpu_use(&top->live, top->live.weight);

	strings_deinit(&top->remarks);
	remark(top, "Last %s s: %s samples%s%s%s, of %s",
	       number_fixed(number_seconds(query->range.end - query->range.begin), 1).text,
	       number_grouped(top->live.samples).text, isnan(use) ? "" : ", ",
	       isnan(use) ? "" : number_fixed(use, 1).text, isnan(use) ? "" : "% of one CPU",
	       profile->run->target);
	remark(top, "Event %s, sampler %s",
	       profile->run->events[profile_lead_event(profile)].name ?: "-", sampler);
	profile_list_warnings(query, &warnings);
	vector_for_each(warning, &warnings)
		remark(top, "Warning: %s", *warning);
}

/*
 * A live result has no end yet, and its oldest part may be dropped while it is read. Neither needs
 * a warning.
 */
static struct error *fill_reading(struct top *top, struct reading *reading, uint64_t began)
{
	struct profile *profile = &reading->profile;
	struct error *error;

	top->filter.range.begin = profile->extent.length - MIN(profile->extent.length, top->window);
	reading->sequence = (struct profile_sequence){ .merged = true,
						       .by_function = true,
						       .without_inlined = true };
	profile_query_init(&reading->query, profile, &top->filter);
	error = profile_sequence_build(&reading->sequence, &reading->query);
	profile->outcome.ended = true;
	if (!top->filter.conditions.count)
		profile->outcome.counts.stored = reading->query.samples;
	if (clock_now() - began < SPARE_TIME - LEAST_INTERVAL)
		profile->outcome.damaged = profile->code.damaged = false;
	return error;
}

static struct error *read_latest(struct top *top)
{
	struct reading *reading = xcalloc(1, sizeof(*reading));
	uint64_t began = clock_now();
	struct error *error = profile_init(&reading->profile, top->collector.result);

	if (error) {
		free(reading);
		return error;
	}
	if (top->reading)
		profile_code_take_kernel(&reading->profile.code, &top->reading->profile.code);
	error = fill_reading(top, reading, began);
	live_show(&top->live, &reading->sequence);
	destroy_reading(top->reading);
	top->reading = reading;
	list_remarks(top);
	return error;
}

/* Returns whether to go on. A resized terminal ends the wait too, with its signal. */
static bool await_keys(struct top *top, uint64_t due)
{
	struct pollfd sources[] = { { STDIN_FILENO, POLLIN },
				    { worker_fd(&top->collector.worker), POLLIN } };
	uint64_t now = clock_now();
	struct timespec timeout = clock_timespec(top->screen.frozen ? SECOND : due - MIN(now, due));

	if (!is_interrupted)
		ppoll(sources, ARRAY_SIZE(sources), &timeout, NULL);
	top->has_ended = sources[1].revents;
	return !is_interrupted && !top->has_ended && !(sources[0].revents & ~POLLIN) &&
	       top_screen_take_keys(&top->screen, &top->live);
}

static struct error *watch(struct top *top)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	static const struct profile_sequence nothing;
	uint64_t due = clock_now() + FIRST_DELAY;
	struct error *error;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		signal(signals[i], interrupt);
	live_show(&top->live, &nothing);
	remark(top, "Collection started.");
	for (error = top_screen_open(&top->screen); !error;) {
		uint64_t now = clock_now();

		if (now >= due && !top->screen.frozen) {
			error = read_latest(top);
			due = now + MAX(top->interval, (REST_FACTOR + 1) * (clock_now() - now));
		}
		top_screen_draw(&top->screen, &top->live, &top->remarks);
		if (!await_keys(top, due))
			break;
	}
	top_screen_close(&top->screen);
	return error;
}

/* The last view stays in the terminal, where it can be copied. */
static struct error *conclude(struct top *top)
{
	struct error *error = top->has_ended && !top->screen.frozen ? read_latest(top) : NULL;
	AUTO_FREE char *title = live_describe(&top->live);

	if (top->has_ended)
		message("Collection stopped: %s.", top->collector.reason);
	if (top->plan.result_pattern)
		message("Its last seconds are in %s.", top->collector.result);
	if (error || !top->reading)
		return error;
	vector_for_each(line, &top->remarks)
		puts(*line);
	printf("\n%s", title);
	text_set_terminal(terminal_of(NULL, 0));
	live_write_table(&top->live, 0, CLOSING_ROWS, stdout);
	return NULL;
}

static bool has_rate(const struct options *options)
{
	vector_for_each(knob, &options->values[OPTION_KNOB])
		if (!strncasecmp(*knob, "sampling-interval", strlen("sampling-interval")))
			return true;
	return option_value(options, OPTION_FREQUENCY);
}

static struct error *read_plan(struct top *top, struct options options)
{
	char *frequency = DEFAULT_FREQUENCY;
	struct error *error;

	if (!has_rate(&options))
		options.values[OPTION_FREQUENCY] = (struct strings){ &frequency, 1 };
	error = plan_init(&top->plan, &options);
	top->window = top->plan.window ?: DEFAULT_WINDOW;
	top->plan.window = top->window + SPARE_TIME;
	top->plan.preference.runs_long = true;
	top->plan.result_pattern = option_value(&options, OPTION_RESULT);
	return error;
}

static struct error *read_view(struct top *top, const struct options *options)
{
	const char *interval = option_value(options, OPTION_INTERVAL);
	struct error *error = value_time_within("-interval", interval, LEAST_INTERVAL, UINT64_MAX,
						"give 500ms or more", &top->interval);

	vector_for_each(condition, &options->values[OPTION_FILTER])
		error = error ?: profile_filter_add(&top->filter, *condition);
	return error ?:
		       profile_columns_check(&(struct profile_grouping){}, &top->filter,
					     COLUMNS_OF_SAMPLES);
}

static struct error *collect_and_watch(struct top *top)
{
	struct error *error = top_collector_start(&top->collector, &top->plan);

	if (!error) {
		error = watch(top);
		error = error_first(error, top_collector_stop(&top->collector)) ?: conclude(top);
	}
	top_collector_deinit(&top->collector);
	return error;
}

struct error *top_run(const struct options *options)
{
	struct top top = { .interval = DEFAULT_INTERVAL };
	struct error *error = read_plan(&top, *options) ?: read_view(&top, options);

	error = error ?: top_screen_check() ?: collect_and_watch(&top);
	live_deinit(&top.live);
	destroy_reading(top.reading);
	strings_deinit(&top.remarks);
	profile_filter_deinit(&top.filter);
	plan_deinit(&top.plan);
	return error;
}
