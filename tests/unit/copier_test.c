// SPDX-License-Identifier: GPL-2.0-only
/* The limits on stored files, and what becomes of workers that die. */
#include "binary/copier.h"

#include <elf.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "tests/unit/recording.h"

static struct result_directory directory;
static struct copier copier;

static void begin(void)
{
	enter_scratch();
	assert_ok(result_directory_init(&directory, "out", ""));
	copier = (struct copier){ copy_serve, &directory };
}

/* A file of @size bytes that begins with @magic, as the driver tells of it. */
static struct module *make_file(const char *name, const char *magic, uint64_t size)
{
	AUTO_FREE char *path = NULL;
	struct module *module;
	struct stat status;

	shell_output("printf '%s%s' >%s && truncate -s %zu %s", magic, name, name, size, name);
	path = realpath(name, NULL);
	ck_assert_int_eq(stat(path, &status), 0);
	module = module_create(RESULT_MODULE_FILE, path);
	module->identity = (struct file_identity){
		.inode = status.st_ino,
		.size = size,
		.modified = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec,
		.changed = status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec,
		.device = status.st_dev,
	};
	return module;
}

/* Puts it in line, as one that this process has mapped. */
static void add_module(struct module *module)
{
	copier_add(&copier, (struct copy_job){ module, .pid = getpid(), .tid = getpid() }, NULL,
		   false);
	module_put(module);
}

static void add_file(const char *name, uint64_t size)
{
	add_module(make_file(name, ELFMAG, size));
}

/* Of the next file in line; or "". */
static const char *problem(void)
{
	static struct copy_outcome outcome;

	while (!copier_poll(&copier, &outcome))
		worker_wait(&copier.worker, 100 * MILLISECOND);
	module_put(outcome.module);
	ck_assert(!*outcome.reply.hash == !!*outcome.reply.problem);
	return outcome.reply.problem;
}

static void lose_worker_over_a_file(void)
{
	struct copy_outcome outcome;

	kill(copier.worker.pid, SIGSTOP);
	waitpid(copier.worker.pid, NULL, WUNTRACED);
	add_file("fatal", 100);
	ck_assert(!copier_poll(&copier, &outcome));
	kill(copier.worker.pid, SIGKILL);
	assert_contains(problem(), "the process that was to copy it failed");
}

START_TEST(a_file_beyond_the_limit_is_refused_unread)
{
	begin();
	add_file("huge", COPY_MAX_FILE_SIZE + 1);
	add_file("small", 100);
	assert_contains(problem(), "larger than the limit of 2 GiB");
	ck_assert_str_eq(problem(), "");
	ck_assert_uint_eq(copier.total_size, 100);
	copier_deinit(&copier);
}

START_TEST(the_limit_on_all_files_outlasts_a_worker)
{
	begin();
	copier.total_size = COPY_MAX_TOTAL_SIZE - 1000;
	add_file("first", 600);
	ck_assert_str_eq(problem(), "");
	lose_worker_over_a_file();
	add_file("beyond", 401);
	assert_contains(problem(), "reached the limit of 8 GiB");
	add_file("last", 400);
	ck_assert_str_eq(problem(), "");
	copier_deinit(&copier);
}

START_TEST(a_worker_that_was_given_up_leaves_no_zombie)
{
	struct copy_outcome outcome;
	pid_t stopped;

	begin();
	add_file("first", 100);
	ck_assert_str_eq(problem(), "");
	kill(copier.worker.pid, SIGSTOP);
	waitpid(copier.worker.pid, NULL, WUNTRACED);
	add_file("second", 100);
	ck_assert(!copier_poll(&copier, &outcome));
	stopped = copier.worker.pid;
	copier.worker.deadline -= 11 * SECOND;
	assert_contains(problem(), "did not answer for 10 seconds");
	waitid(P_PID, stopped, &(siginfo_t){}, WEXITED | WNOWAIT);
	ck_assert(!copier_poll(&copier, &outcome));
	ck_assert_int_eq(kill(stopped, 0), -1);
	add_file("third", 100);
	ck_assert_str_eq(problem(), "");
	copier_deinit(&copier);
}

START_TEST(a_file_that_is_no_program_takes_none_of_the_limit)
{
	begin();
	add_module(make_file("data", "text", COPY_MAX_FILE_SIZE / 8));
	assert_contains(problem(), "not an ELF file");
	ck_assert_uint_eq(copier.total_size, 0);
	copier_deinit(&copier);
}

/* Without the driver, a file may be known only by its inode and the time of its mapping. */
START_TEST(a_time_namespace_does_not_make_a_file_look_rewritten)
{
	struct module *module;
	int status;

	begin();
	module = make_file("library", ELFMAG, 100);
	module->identity.address_space = 1;
	module->mapping_time = clock_now() + SECOND;
	ck_assert_int_eq(unshare(CLONE_NEWTIME), 0);
	ck_assert_int_eq(file_write_text("/proc/self/timens_offsets", "monotonic 86400 0"), 0);
	if (!fork()) {
		add_module(module);
		_exit(*problem());
	}
	wait(&status);
	ck_assert_int_eq(status, 0);
}

UNIT_MAIN("copier", a_file_that_is_no_program_takes_none_of_the_limit,
	  a_time_namespace_does_not_make_a_file_look_rewritten,
	  a_file_beyond_the_limit_is_refused_unread, the_limit_on_all_files_outlasts_a_worker,
	  a_worker_that_was_given_up_leaves_no_zombie)
