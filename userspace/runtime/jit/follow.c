// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/follow.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "runtime/jit/attach.h"
#include "runtime/jit/dump.h"
#include "runtime/jit/map.h"

#define LOOK_INTERVAL 50 /* milliseconds */
#define SEARCH_INTERVAL 250 /* likewise, while there is no file */
#define MIN_AGE SECOND /* of a runtime that is asked */
#define STARTING_TIME (60 * SECOND)
#define MAX_ASKING_INTERVAL (10 * SECOND)
#define LAST_SECONDS 60

struct follower {
	struct jit_process process;
	struct jit_outbox outbox;
	struct jit_map map;
	struct jit_dump dump;
	bool is_last_look;
	/* For -jit-attach. */
	bool may_ask;
	bool was_sampled; /* since it was last asked */
	bool has_asked;
	bool owns_files; /* it had none before that */
	bool may_write; /* .NET, because it was asked */
	pid_t guardian; /* while it may */
	const char *objection;
	uint64_t next_asking;
	uint64_t asking_interval;
};

/* The mapping itself leads to a file that was removed too, but only with privileges. */
static void find_dump(struct follower *follower, const struct jit_request *request)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
					 follower->process.target.pid, request->dump_start,
					 request->dump_end);
	AUTO_CLOSE int found = jit_process_look(&follower->process, request->dump_path);

	if (found < 0 && !jit_process_has_ended(&follower->process))
		found = open(link, O_PATH | O_CLOEXEC);
	if (found < 0 && follower->dump.file.fd < 0)
		follower->dump.file.problem = "is out of reach";
	jit_file_adopt(&follower->dump.file, found);
}

static void take_request(struct follower *follower)
{
	struct jit_request request;

	if (recv(follower->outbox.channel, &request, sizeof(request), 0) != sizeof(request)) {
		follower->is_last_look = true;
		return;
	}
	follower->was_sampled |= request.was_sampled;
	jit_file_find(&follower->dump.file);
	if (*request.dump_path && follower->dump.file.fd < 0)
		find_dump(follower, &request);
}

static void wait_for_request(struct follower *follower)
{
	struct pollfd sources[] = { { follower->outbox.channel, POLLIN, 0 },
				    { follower->process.pidfd, POLLIN, 0 } };
	bool has_files = follower->map.file.fd >= 0 || follower->dump.file.fd >= 0;

	poll(sources, ARRAY_SIZE(sources), has_files ? LOOK_INTERVAL : SEARCH_INTERVAL);
	if (sources[0].revents)
		take_request(follower);
	follower->is_last_look |= sources[1].revents || follower->outbox.is_closed;
}

static bool has_files(const struct follower *follower)
{
	return jit_file_exists(&follower->map.file) || jit_file_exists(&follower->dump.file);
}

/* A JVM is asked again and again. .NET goes on by itself, for as long as it has its files. */
static bool is_time_to_ask(const struct follower *follower)
{
	const struct jit_process *process = &follower->process;
	uint64_t age = clock_read(CLOCK_REALTIME) - process->start_date;

	if (!follower->may_ask || !follower->was_sampled || follower->outbox.is_closed ||
	    jit_process_has_ended(process) ||
	    (!follower->is_last_look && clock_now() < follower->next_asking))
		return false;
	if (process->target.runtime == JIT_RUNTIME_DOTNET)
		return age >= MIN_AGE && !follower->has_asked && !has_files(follower);
	return follower->is_last_look || age >= STARTING_TIME ||
	       (age >= MIN_AGE && (follower->has_asked || jit_java_is_ready(process)));
}

static void limit_time_left(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	alarm(LAST_SECONDS);
}

static void stop_dotnet(struct follower *follower)
{
	AUTO_FREE char *images = xasprintf("perfinfo-%u.map", follower->process.target.inner_pid);

	jit_dotnet_stop(&follower->process);
	jit_file_find(&follower->map.file);
	jit_file_find(&follower->dump.file);
	unlinkat(follower->map.file.folder, images, 0);
	jit_file_remove(&follower->map.file);
	jit_file_remove(&follower->dump.file);
}

/*
 * .NET writes until it is told to stop, and a follower may crash or be killed at any moment. So a
 * process that parses nothing waits for the follower's end of a pipe to close, and does the
 * telling.
 */
static bool start_guardian(struct follower *follower)
{
	int ends[2];
	char nothing;

	if (pipe(ends))
		return false;
	follower->guardian = fork();
	if (follower->guardian) {
		close(ends[0]);
		return follower->guardian > 0;
	}
	close(ends[1]);
	close(follower->outbox.channel);
	setsid();
	if (!read(ends[0], &nothing, 1)) {
		limit_time_left();
		stop_dotnet(follower);
	}
	_exit(0);
}

static void stop_guardian(struct follower *follower)
{
	kill(follower->guardian, SIGKILL);
	waitpid(follower->guardian, NULL, 0);
}

static const char *ask_dotnet(struct follower *follower)
{
	const char *problem;

	if (!start_guardian(follower))
		return "runsa could not start a process";
	problem = jit_dotnet_ask(&follower->process, &follower->may_write);
	if (!follower->may_write)
		stop_guardian(follower);
	return problem;
}

static void ask(struct follower *follower)
{
	struct jit_process *process = &follower->process;
	const char *problem;

	jit_file_find(&follower->map.file);
	if (!follower->has_asked)
		follower->owns_files = !has_files(follower);
	jit_send_state(&follower->outbox, JIT_ITEM_WAITING);
	if (geteuid() != process->owners[0])
		problem = "runsa cannot become its user; give it CAP_SETUID and CAP_SETGID";
	else if (process->target.runtime == JIT_RUNTIME_JAVA)
		problem = jit_java_ask(process, follower->objection);
	else
		problem = ask_dotnet(follower);
	if (problem && !jit_process_has_ended(process))
		jit_send_note(&follower->outbox, "-jit-attach failed: %s", problem);
	jit_send_state(&follower->outbox, JIT_ITEM_ALIVE);
	follower->may_ask = !problem;
	follower->has_asked |= !problem;
	follower->dump.lists_old_code = follower->has_asked || follower->may_write;
	follower->was_sampled = false;
	follower->asking_interval = MIN(follower->asking_interval * 2 ?: SECOND,
					MAX_ASKING_INTERVAL);
	follower->next_asking = clock_now() + follower->asking_interval;
}

/* A JVM's old map is of no interest while a fresh one is to come. */
static void look(struct follower *follower)
{
	if (is_time_to_ask(follower))
		ask(follower);
	if (follower->process.target.runtime != JIT_RUNTIME_JAVA || !follower->may_ask ||
	    follower->has_asked || follower->is_last_look)
		jit_map_follow(&follower->map);
	jit_dump_follow(&follower->dump);
	jit_outbox_flush(&follower->outbox);
}

static void undo_asking(struct follower *follower)
{
	bool owns_files = follower->has_asked && follower->owns_files;

	if (owns_files && !has_files(follower) && !jit_process_has_ended(&follower->process))
		jit_send_note(&follower->outbox, "-jit-attach failed: it wrote nothing to /tmp");
	if (follower->may_write) {
		jit_send_state(&follower->outbox, JIT_ITEM_WAITING);
		stop_dotnet(follower);
		stop_guardian(follower);
	} else if (owns_files) {
		jit_file_remove(&follower->map.file);
		jit_file_remove(&follower->dump.file);
	}
}

/* Nobody may be left to end this process, so an alarm does. */
static void finish(struct follower *follower)
{
	limit_time_left();
	look(follower);
	jit_map_finish(&follower->map);
	jit_file_finish(&follower->dump.file);
	undo_asking(follower);
}

/* A process may have made its files before it gave up its own privileges. */
static const char *prepare(struct follower *follower, const struct jit_target *target)
{
	const char *problem = jit_process_init(&follower->process, target);

	if (problem)
		return problem;
	jit_map_init(&follower->map, &follower->process, &follower->outbox);
	jit_dump_init(&follower->dump, &follower->process, &follower->outbox);
	jit_file_find(&follower->map.file);
	take_request(follower);
	follower->may_ask = target->attaches && (target->runtime == JIT_RUNTIME_JAVA ||
						 target->runtime == JIT_RUNTIME_DOTNET);
	if (follower->may_ask && target->runtime == JIT_RUNTIME_JAVA)
		follower->objection = jit_java_objection(&follower->process);
	if (!jit_process_become(&follower->process))
		return "its names were not read, since runsa could not give up its privileges";
	follower->is_last_look |= jit_process_has_ended(&follower->process);
	return NULL;
}

void jit_follow(int channel, const void *context)
{
	const struct jit_target *target = context;
	static struct follower follower;
	const char *problem;

	follower.outbox.channel = channel;
	problem = prepare(&follower, target);
	if (problem && target->runtime && !target->is_fork)
		jit_send_note(&follower.outbox, "%s", problem);
	for (; !problem && !follower.is_last_look; wait_for_request(&follower))
		look(&follower);
	if (!problem)
		finish(&follower);
	jit_send_state(&follower.outbox, JIT_ITEM_DONE);
}
