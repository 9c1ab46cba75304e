// SPDX-License-Identifier: GPL-2.0-only
/*
 * An instrumented program whose tasks are known. It obeys its arguments in turn, and "-" makes it
 * obey the words on its standard input. It writes each word to its output once that is done.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef INTEL
#include <ittnotify.h>
#include <jitprofiling.h>
#else
#include "stand_in.h"
#endif

#define MILLISECOND UINT64_C(1000000)

static __itt_domain *domain;
static __itt_string_handle *request, *parse, *flight, *session;
static __itt_counter queue;
static char *self;

static uint64_t read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(uint64_t milliseconds)
{
	uint64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID) + milliseconds * MILLISECOND;

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

static __attribute__((noipa)) void in_parse(void)
{
	spin(15);
}

static __attribute__((noipa)) void in_request(void)
{
	spin(5);
}

static __attribute__((noipa)) void in_none(long milliseconds)
{
	spin(milliseconds);
}

static void begin(__itt_string_handle *name)
{
	__itt_task_begin(domain, __itt_null, __itt_null, name);
}

/* Tells the least and the most that the requests can have taken, in seconds. */
static void serve(long count)
{
	uint64_t least = 0, most = 0;

	while (count--) {
		most -= read_clock(CLOCK_MONOTONIC);
		begin(request);
		least -= read_clock(CLOCK_MONOTONIC);
		in_request();
		begin(parse);
		in_parse();
		__itt_task_end(domain);
		least += read_clock(CLOCK_MONOTONIC);
		__itt_task_end(domain);
		most += read_clock(CLOCK_MONOTONIC);
	}
	printf("took [%.9f,%.9f]\n", (double)least / 1e9, (double)most / 1e9);
}

static void burst(long count)
{
	while (count--) {
		begin(parse);
		__itt_task_end(domain);
	}
}

static void open_tasks(long count)
{
	while (count--)
		begin(session);
}

static void close_tasks(long count)
{
	while (count--)
		__itt_task_end(domain);
}

static void take_off(long count)
{
	while (count--)
		__itt_task_begin_overlapped(domain, __itt_id_make(&flight, count), __itt_null,
					    flight);
}

static void *land_here(void *count)
{
	for (long i = 0; i < *(long *)count; i++)
		__itt_task_end_overlapped(domain, __itt_id_make(&flight, i));
	return NULL;
}

static void in_thread(void *(*work)(void *), long count)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, work, &count) || pthread_join(thread, NULL))
		abort();
}

static void land(long count)
{
	in_thread(land_here, count);
}

static void alight(long count)
{
	land_here(&count);
}

static void *work_and_leave(void *count)
{
	__itt_thread_set_name("a worker with a long name");
	begin(session);
	serve(*(long *)count);
	return NULL;
}

static void work(long count)
{
	in_thread(work_and_leave, count);
}

static void *burst_here(void *count)
{
	burst(*(long *)count);
	return NULL;
}

static void churn(long count)
{
	while (count--)
		in_thread(burst_here, 1);
}

static void name_many(long count)
{
	for (char name[32]; count--;) {
		__itt_string_handle *first;

		snprintf(name, sizeof(name), "name %ld", count);
		first = __itt_string_handle_create(name);
		if (first != (__itt_string_handle_create(name)))
			abort();
	}
	begin(__itt_string_handle_create("latest"));
	__itt_task_end(domain);
}

static void read_ticks(__itt_clock_info *clock, void *unused)
{
	*clock = (__itt_clock_info){ 1000000, 5000 };
}

static void tell_all(long count)
{
	__itt_clock_domain *clock = __itt_clock_domain_create(read_ticks, NULL);
	__itt_counter load = __itt_counter_create_typed("load", "test", __itt_metadata_double);
	__itt_event lasting = __itt_event_create("lasting", 7),
		    tick = __itt_event_create("ticks", 4);

	for (double value = -1.5; count--; value++) {
		__itt_frame_begin_v3(domain, NULL);
		__itt_frame_begin_v3(domain, NULL);
		__itt_region_begin(domain, __itt_id_make(&flight, 1), __itt_null, session);
		__itt_event_start(lasting);
		__itt_event_start(tick);
		__itt_marker(domain, __itt_null, parse, __itt_scope_global);
		__itt_counter_inc_delta(queue, 3);
		__itt_counter_dec(queue);
		__itt_counter_set_value(load, &value);
		__itt_task_begin_fn(domain, __itt_null, __itt_null, (void *)0xabc0);
		in_none(1);
		__itt_task_end(domain);
		__itt_event_end(lasting);
		__itt_region_end(domain, __itt_id_make(&flight, 1));
		__itt_frame_end_v3(domain, NULL);
	}
	__itt_task_begin_ex(domain, clock, 5100, __itt_null, __itt_null, request);
	__itt_task_end_ex(domain, clock, 5350);
}

static uint8_t *code;

/* The same address each time, and so a new name for it. Its loop is on line 7. */
static void compile(long number)
{
	static const uint8_t loop[] = { 0x90, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
	LineNumberInfo lines[] = { { 1, 6 }, { 6, 7 }, { 7, 8 } };
	char name[32];
	iJIT_Method_Load method = { 1000 + number,
				    name,
				    .method_size = sizeof(loop),
				    3,
				    lines,
				    .source_file_name = "script.js" };

	if (!code)
		code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	method.method_load_address = memcpy(code, loop, sizeof(loop));
	snprintf(name, sizeof(name), "method_%ld", number);
	iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &method);
}

static void run_code(long milliseconds)
{
	uint64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID) + milliseconds * MILLISECOND;

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end)
		((void (*)(long))code)(1000000);
}

/* Fills the room for code with methods that are somewhere else. */
static void compile_much(long count)
{
	static char name[4000];
	iJIT_Method_Load method = { 999, memset(name, 'x', sizeof(name) - 1), name, 1 };

	while (count--)
		iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &method);
}

/* The child goes on, and the parent ends as the child does. */
static void split(long unused)
{
	pid_t child = fork();
	int status;

	if (child)
		exit(waitpid(child, &status, 0) != child || status);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void *obey_input(void *unused);

/* Another thread obeys from here on. */
static void hand_over(long unused)
{
	pthread_t heir;

	pthread_create(&heir, NULL, obey_input, NULL);
	pthread_exit(NULL);
}

static void start_anew(long unused)
{
	execl(self, self, "-", NULL);
	abort();
}

static void pause_collection(long unused)
{
	__itt_pause();
}

static void resume_collection(long unused)
{
	__itt_resume();
}

static void close_descriptors(long count)
{
	for (int fd = 3; fd < count; fd++)
		close(fd);
	errno = 0;
}

static void sleep_for(long milliseconds)
{
	usleep(milliseconds * 1000);
}

static void stop(long unused)
{
	raise(SIGSTOP);
}

static const struct {
	const char *word;
	void (*obey)(long number);
} commands[] = {
	{ "serve", serve },
	{ "burst", burst },
	{ "open", open_tasks },
	{ "close", close_tasks },
	{ "take-off", take_off },
	{ "land", land },
	{ "work", work },
	{ "churn", churn },
	{ "names", name_many },
	{ "all", tell_all },
	{ "spin", in_none },
	{ "compile", compile },
	{ "run", run_code },
	{ "compile-much", compile_much },
	{ "fork", split },
	{ "hand-over", hand_over },
	{ "exec", start_anew },
	{ "pause", pause_collection },
	{ "resume", resume_collection },
	{ "shut", close_descriptors },
	{ "stop", stop },
	{ "alight", alight },
	{ "sleep", sleep_for },
};

/* WORD or WORD=NUMBER. Whatever the library meets with, errno must stay as it was. */
static void obey(const char *word)
{
	size_t length = strcspn(word, "=");

	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		if (strlen(commands[i].word) != length ||
		    strncmp(word, commands[i].word, length) != 0)
			continue;
		errno = 0;
		commands[i].obey(word[length] ? strtol(word + length + 1, NULL, 10) : 1);
		if (errno)
			abort();
	}
	puts(word);
}

static void *obey_input(void *unused)
{
	for (char word[64]; scanf("%63s", word) == 1 && strcmp(word, "quit") != 0;)
		obey(word);
	return NULL;
}

int main(int count, char **words)
{
	self = words[0];
	setvbuf(stdin, NULL, _IONBF, 0);
	setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
	puts("started");
	domain = __itt_domain_create("test");
	request = __itt_string_handle_create("request");
	parse = __itt_string_handle_create("parse");
	flight = __itt_string_handle_create("flight");
	session = __itt_string_handle_create("session");
	queue = __itt_counter_create("queue", "test");
	for (int i = 1; i < count; i++) {
		if (strcmp(words[i], "-") != 0)
			obey(words[i]);
		else
			obey_input(NULL);
	}
	return 0;
}
