// SPDX-License-Identifier: GPL-2.0-only
/* What exports say beyond their stacks, on results whose every figure is known. */
#include "base/clock.h"
#include "tests/unit/recording.h"

#define EXPORT(name) shown((struct show_options){ .export_format = (name) }, NULL, NULL)
#define ID "aaaaaaaaaaaa1111111111111111111111111111111111111111111111111111"

static struct recording recording;

static void start(struct result_run run)
{
	recording_start(&recording, &run);
	recording_alphabet(&recording);
}

static void add(const char *letters, size_t count)
{
	recording_letters(&recording, RESULT_NO_CALLERS, RESULT_STACK_WHOLE, letters);
	recording_repeat(&recording, count);
}

static void enter_container(void)
{
	result_add_cgroup(&recording.writer,
			  &(struct result_cgroup){ 7, "/a", ID, "db\n", "redis:7", "shop/db-0",
						   "docker" });
	recording.next.thread = result_add_thread(
		&recording.writer, &(struct result_thread){ 200, 201, 1, 2, 7, "redis", "io" });
}

START_TEST(pprof_has_every_event_and_labels_for_containers)
{
	struct result_run run = plain_run();

	run.events[run.event_count++] = (struct result_event){ "branches", "branches", 5,
							       ALL_MODES };
	enter_scratch();
	start(run);
	add("ab", 1);
	enter_container();
	add("ac", 3);
	recording.next.event = 1;
	recording.next.weight = 5;
	add("ac", 2);
	recording.counts.frequency = 3000000000;
	recording.counts.lost = 1;
	recording_finish(&recording);
	EXPORT("pprof");
	shell_output("go tool pprof -raw out | tr -s ' ' >raw");
	assert_contains(shell_output("cat raw"),
			"samples/count cpu/nanoseconds[dflt] cycles/count branches/count\n"
			" 1 333333 1000000 0: 1 2 \n"
			" container:[[host]] pid:[100] process:[app] thread:[app] tid:[100]\n"
			" 3 1000000 3000000 10: 3 2 \n"
			" container:[db\\x0a] container_id:[" ID "] image:[redis:7] pid:[200] "
			"pod:[shop/db-0] process:[redis] thread:[io] tid:[201]\n");
	assert_contains(shell_output("cat raw"), "Comment: warning: 1 of 7 samples were lost");
}

START_TEST(pprof_keeps_inlined_functions_at_their_address)
{
	enter_scratch();
	put_file("a.c", "static inline __attribute__((always_inline)) int inner(volatile int *p)\n"
			"{ return *p; }\nint outer(int *p) { return inner(p); }\n");
	shell_output("gcc -O2 -g -fcf-protection=none -shared -o a.so a.c");
	start(plain_run());
	recording_module(&recording, 2, RESULT_MODULE_FILE, "a.so");
	recording_content(&recording, 2, "a.so");
	recording.next.stack = result_intern_stack(
		&recording.writer,
		&(struct result_stack){
			RESULT_NO_CALLERS, RESULT_STACK_TOO_DEEP, 1,
			&(struct result_frame){ 2, offset_of_function("a.so", "outer") } });
	recording_repeat(&recording, 1);
	recording_finish(&recording);
	EXPORT("pprof");
	ck_assert_str_eq(shell_output("go tool pprof -traces -lines out | tail -4 | head -3 | "
				      "sed 's| /.*/| |; s/^ *//'"),
			 "1ms   inner a.c:2 (inline)\nouter a.c:3\n[truncated]\n");
}

/* Three samples, a pause of 10 ms with a mark in it, and one after an exec. */
static void record_with_gap(void)
{
	enter_scratch();
	start(plain_run());
	add("ab", 2);
	add("ac", 1);
	result_add_mark(&recording.writer, recording.next.time + MILLISECOND, "load \"up\"");
	result_add_pause(&recording.writer, recording.next.time,
			 recording.next.time + 10 * MILLISECOND);
	recording.next.time += 10 * MILLISECOND;
	add("ac", 1);
	recording_thread(&recording, 100, 100, "next", "next");
	add("d", 1);
	recording_finish(&recording);
}

START_TEST(a_trace_has_slices_only_where_the_thread_ran)
{
	record_with_gap();
	EXPORT("chrome-trace");
	ck_assert_str_eq(
		json_in_output(
			"[(e['name'], e['ts'], e.get('dur')) for e in j['traceEvents'] if e['ph'] != 'M']"),
		"[('a', 0, 3000), ('b', 0, 2000), ('c', 2000, 1000), ('a', 13000, 1000), "
		"('c', 13000, 1000), ('d', 14000, 1000), ('load \"up\"', 4000, None), "
		"('paused', 3000, 10000)]");
	ck_assert_str_eq(
		json_in_output(
			"[(e['pid'], e['args']['name']) for e in j['traceEvents'] if e['name'] == 'process_name'][:2]"),
		"[(100, 'app'), (10000000, 'next (100)')]");
}

START_TEST(firefox_is_told_where_the_thread_did_not_run)
{
	record_with_gap();
	EXPORT("firefox");
	ck_assert_str_eq(
		json_in_output(
			"list(zip(*map(j['threads'][0]['samples'].get, ['time', 'weight', 'threadCPUDelta'])))"),
		"[(1, 1, 1000000), (2, 1, 1000000), (3, 1, 1000000), (4, 0, 0), (13, 0, 0), (14, 1, 1000000)]");
	ck_assert_str_eq(json_in_output("[(t['pid'], t['processName']) for t in j['threads']]"),
			 "[('100', 'app'), ('100.1', 'next')]");
	ck_assert_str_eq(
		json_in_output(
			"j['shared']['stringArray'][j['threads'][0]['markers']['data'][0]['detail']]"),
		"'load \"up\"'");
}

static void add_task(enum result_track_kind kind, const char *name, struct result_track_event task)
{
	task.label = result_add_label(&recording.writer, &(struct result_label){ kind, "d", name });
	task.thread = recording.next.thread;
	task.begin = plain_run().start_time + task.begin * MILLISECOND;
	task.end = plain_run().start_time + task.end * MILLISECOND;
	result_add_thread_event(&recording.writer, &task);
}

static void record_tasks_and_a_wait(void)
{
	struct result_switch away = { plain_run().start_time + 5 * MILLISECOND, RESULT_SWITCH_OUT,
				      .cause = RESULT_WAIT_FUTEX, .stack = RESULT_NO_STACK };

	enter_scratch();
	start(plain_run());
	add("a", 5);
	add_task(RESULT_TRACK_TASK, "inner", (struct result_track_event){ 1, 4, .place = 1 });
	add_task(RESULT_TRACK_TASK, "outer\"", (struct result_track_event){ 1, 4 });
	add_task(RESULT_TRACK_FRAME, "frame", (struct result_track_event){ 2, 6 });
	add_task(RESULT_TRACK_MARKER, "here", (struct result_track_event){ 3, 3 });
	add_task(RESULT_TRACK_COUNTER, "depth",
		 (struct result_track_event){ 3, 3, .flags = RESULT_TRACK_VALUED, .value = -2.5 });
	result_add_switch(&recording.writer, &away);
	recording.next.time += 3 * MILLISECOND;
	recording_finish(&recording);
}

START_TEST(tasks_and_waits_have_tracks_and_markers)
{
	record_tasks_and_a_wait();
	EXPORT("chrome-trace");
	ck_assert_str_eq(
		json_in_output("' '.join(f'{e[P]}:{e[N]}:{e[T]}+{e.get(D, 0)}@{e[I] % 10}' "
			       "for P, N, T, D, I in ['ph name ts dur tid'.split()] "
			       "for e in j['traceEvents'] if e['cat'] in ('task', 'wait'))"),
		"'X:outer\":1000+3000@0 X:inner:1000+3000@0 b:frame:2000+0@0 e:frame:6000+0@0 "
		"i:here:3000+0@0 C:d: depth:3000+0@0 X:futex:5000+3000@1'");
	assert_contains(shell_output("cat out"), "\"args\":{\"value\":-2.5}");
	EXPORT("firefox");
	ck_assert_str_eq(
		json_in_output(
			"[(s[n], b, e, s[d['detail']]) for s in [j['shared']['stringArray']] "
			"for n, b, e, d in zip(*map(j['threads'][0]['markers'].get, "
			"['name', 'startTime', 'endTime', 'data']))]"),
		"[('outer\"', 1, 4, 'd'), ('inner', 1, 4, 'd'), ('frame', 2, 6, 'd'), "
		"('here', 3, None, 'd'), ('depth', 3, None, '-2.5'), ('futex', 5, 8, '')]");
}

START_TEST(an_event_that_is_no_time_is_never_shown_as_one)
{
	struct result_run run = plain_run();

	run.events[0] = (struct result_event){ "branches", "branches", 500, ALL_MODES };
	enter_scratch();
	start(run);
	add("ab", 2);
	recording_finish(&recording);
	EXPORT("speedscope");
	ck_assert_str_eq(json_in_output("j['profiles'][0]['unit'], j['profiles'][0]['weights']"),
			 "('none', [1000])");
	EXPORT("firefox");
	ck_assert_str_eq(
		json_in_output(
			"list(map(j['threads'][0]['samples'].get, ['weightType', 'weight']))"),
		"['samples', [1, 1]]");
	assert_contains(EXPORT("flamegraph"), "b (100%, 1000 events, 2 samples)");
}

START_TEST(samples_are_put_in_order_of_time)
{
	enter_scratch();
	start(plain_run());
	recording.next.time += SECOND;
	add("b", 1);
	recording.next.time -= SECOND;
	enter_container();
	add("a", 1);
	recording_finish(&recording);
	assert_contains(EXPORT("perf-script"), "io 200/201 [000] 1.002000:    1000000 cycles:\n"
					       "\t            6100 a ([kernel.kallsyms])\n\n"
					       "app 100/100 [000] 2.001000:");
}

START_TEST(a_flame_graph_is_sound_xml_with_a_level_for_containers)
{
	enter_scratch();
	start(plain_run());
	recording_thread(&recording, 1, 1, "<\xef\xbf\xbf&", "x");
	add("a", 1);
	enter_container();
	add("b", 3);
	recording_finish(&recording);
	EXPORT("flamegraph");
	ck_assert_str_eq(shell_output(
				 "python3 -Sc \"from xml.etree.ElementTree import parse\n"
				 "for b in parse('out').iterfind('.//*[@data-level]'):\n"
				 "  print(b.findtext('{*}text'), b.get('x'), b.get('width'))\""),
			 "all 0% 100%\n[host] 0% 25%\n<\\xef\\xbf\\xbf& 0% 25%\na 0% 25%\n"
			 "db\\x0a 25% 75%\nredis 25% 75%\nb 25% 75%\n");
}

START_TEST(a_flame_graph_colours_only_real_changes)
{
	const char *graph;

	enter_scratch();
	for (size_t after = 0; after < 2; after++) {
		start(plain_run());
		add("ab", after ? 600 : 200);
		add("ac", after ? 200 : 600);
		add("ad", after ? 205 : 200);
		recording_finish(&recording);
	}
	graph = shown((struct show_options){ .export_format = "flamegraph", .baseline = "r000" },
		      NULL, NULL);
	assert_contains(
		graph,
		"600 samples; before 20%; 200.0ms/s before, 597.0ms/s after: +397.0ms/s (+198.5%))</title><rect width=\"100%\" height=\"100%\" rx=\"2\" fill=\"hsl(5,90%");
	assert_contains(
		graph,
		"200 samples; before 60%; 600.0ms/s before, 199.0ms/s after: -401.0ms/s (-66.8%))</title><rect width=\"100%\" height=\"100%\" rx=\"2\" fill=\"hsl(215,90%");
	assert_contains(
		graph,
		"205 samples; before 20%; 200.0ms/s before, 204.0ms/s after: +4.0ms/s (+2.0%), within noise)");
}

static void show_in_every_way(const char *result)
{
	static const char *const formats[] = { "folded",      "pprof",	    "flamegraph",
					       "firefox",     "speedscope", "perf-script",
					       "chrome-trace" };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		shown((struct show_options){ result, .export_format = formats[i] }, NULL, NULL);
		assert_contains(shell_output("cat err"), "the result is partial");
	}
	assert_contains(
		shown((struct show_options){ result, "r000", .export_format = "flamegraph" }, NULL,
		      NULL),
		"is partial");
	assert_contains(shown((struct show_options){ result, .report = "annotate" }, NULL, NULL),
			"is partial");
	assert_contains(shown((struct show_options){ "r000", result, "hotspots" }, NULL, NULL),
			"is partial");
}

START_TEST(a_result_that_is_cut_short_or_empty_is_exported_with_a_warning)
{
	record_tasks_and_a_wait();
	shell_output("cp -r r000 empty && truncate -s 9 empty/segments/* && "
		     "cp -r r000 nameless && rm nameless/files/*");
	show_in_every_way("empty");
	show_in_every_way("nameless");
}

UNIT_MAIN("export", a_result_that_is_cut_short_or_empty_is_exported_with_a_warning,
	  pprof_has_every_event_and_labels_for_containers,
	  pprof_keeps_inlined_functions_at_their_address,
	  a_trace_has_slices_only_where_the_thread_ran,
	  firefox_is_told_where_the_thread_did_not_run,
	  an_event_that_is_no_time_is_never_shown_as_one, tasks_and_waits_have_tracks_and_markers,
	  samples_are_put_in_order_of_time, a_flame_graph_is_sound_xml_with_a_level_for_containers,
	  a_flame_graph_colours_only_real_changes)
