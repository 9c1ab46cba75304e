// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes each allocation and each user copy under the driver's code fail in its turn. A scenario is
 * played with the first failing, then the second, until one is played that had too few to fail.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "netlink.h"
#include "stress.h"

#define DEBUGFS "/sys/kernel/debug/"
#define MODULES_START "0xffffffffa0000000"
#define MODULES_END "0xffffffffff000000"

struct scenario {
	const char *name;
	int (*play)(
		const struct scenario *scenario); /* returns the errno that cut it short, or 0 */
	enum sampdrv_sampler sampler;
	uint32_t flags;
};

static pid_t victim;
static unsigned int turn;

/* The driver is the only module. */
static void aim_faults_at_modules(void)
{
	static const char *const kinds[] = { "failslab", "fail_page_alloc", "fail_usercopy" };

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		expect(put_text(MODULES_START, DEBUGFS "%s/require-start", kinds[i]));
		expect(put_text(MODULES_END, DEBUGFS "%s/require-end", kinds[i]));
		expect(put_text("0", DEBUGFS "%s/verbose", kinds[i]));
	}
	expect(put_text("N", DEBUGFS "failslab/ignore-gfp-wait"));
	expect(put_text("N", DEBUGFS "fail_page_alloc/ignore-gfp-wait"));
	expect(put_text("N", DEBUGFS "fail_page_alloc/ignore-gfp-highmem"));
	expect(put_text("0", DEBUGFS "fail_page_alloc/min-order"));
}

static void arm(pid_t task)
{
	char text[16];

	victim = task;
	snprintf(text, sizeof(text), "%u", turn);
	expect(put_text(text, "/proc/%d/fail-nth", victim));
}

/* Returns whether the fault was injected. */
static bool disarm(void)
{
	long left = get_number("/proc/%d/fail-nth", victim);

	expect(left >= 0 && put_text("0", "/proc/%d/fail-nth", victim));
	return !left;
}

static int ask(const struct client *client, unsigned long request, void *argument)
{
	return ioctl(client->fd, request, argument) ? errno : 0;
}

/* The hooks allocate too, and must never fail what the task was doing. */
static int be_followed(void)
{
	int fd = open("/usr/bin/true", O_RDONLY);
	void *code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	expect(code != MAP_FAILED && !munmap(code, PAGE) && !close(fd));
	await_success(spawn_idler());
	return 0;
}

/* A file that could not be held is not there to be taken, and no table fits without its file. */
static int use_files(struct client *client)
{
	int error = client_list(client, SAMPDRV_LIST_TASKS, 0)			 ?:
			    client_list(client, SAMPDRV_LIST_MAPPINGS, getpid()) ?:
			    client_take_file(client);

	if (!error || error == ESTALE)
		error = client_load_table(client);
	return error == ENOSPC ? ENOMEM : error ?: be_followed();
}

static int use(struct client *client, const struct family *family)
{
	struct message list = family_request(family, SAMPDRV_CMD_LIST, 0);
	struct sampdrv_status status = { .size = sizeof(status) };
	struct sampdrv_books counts = { .size = sizeof(counts) };
	struct sampdrv_info info = { .size = sizeof(info) };
	int error = client_configure(client);

	expect(error != ENOMEM || client->config.refusal == SAMPDRV_REFUSAL_MEMORY ||
	       !client->config.refusal);
	error = error ?: ask(client, SAMPDRV_START, NULL);
	if (!error && client->config.flags)
		error = ask(client, SAMPDRV_INFO, &info)	     ?:
				client_aim_at_self(client)	     ?:
				client_map_rings(client)	     ?:
				use_files(client)		     ?:
				ask(client, SAMPDRV_STATUS, &status) ?:
				family_call(family, &list, list.header.nlmsg_len);
	return error ?: ask(client, SAMPDRV_BOOKS, &counts) ?: ask(client, SAMPDRV_STOP, NULL);
}

static void choose(struct client *client, const struct scenario *scenario)
{
	client_choose(client, scenario->sampler, scenario->flags);
	client->config.event_count = scenario->sampler == SAMPDRV_SAMPLER_TIMER ? 1 : 2;
	client->config.sample_ring_size = SAMPDRV_MIN_RING_SIZE;
	client->config.sideband_ring_size = SAMPDRV_MIN_RING_SIZE;
	client->events[0].period = 1000003;
	client->events[1] = client->events[0];
}

static int collect(const struct scenario *scenario)
{
	struct family family;
	struct client client;
	int error;

	expect(family_open(&family) && !family_join(&family));
	arm(getpid());
	if (client_open(&client)) {
		choose(&client, scenario);
		error = use(&client, &family);
		client_close(&client);
	} else {
		error = errno;
	}
	close(family.socket);
	return error;
}

static pid_t find_thread(const char *name)
{
	for (pid_t pid = 1; pid < 200; pid++) {
		char path[32], found[32] = {};
		int fd;

		snprintf(path, sizeof(path), "/proc/%d/comm", pid);
		fd = open(path, O_RDONLY);
		if (fd < 0)
			continue;
		expect(read(fd, found, sizeof(found) - 1) >= 0 && !close(fd));
		if (!strcmp(found, name))
			return pid;
	}
	errx(1, "there is no thread called %s", name);
}

/* The CPU must come online whatever happens to the collection. */
static int meet_new_cpu(const struct scenario *scenario)
{
	struct sampdrv_status status = { .size = sizeof(status) };
	struct client client;

	machine_set_online(1, false);
	expect(client_open(&client));
	choose(&client, scenario);
	expect(!client_configure(&client) && !ask(&client, SAMPDRV_START, NULL));
	arm(find_thread("cpuhp/1\n"));
	machine_set_online(1, true);
	expect(!ask(&client, SAMPDRV_STATUS, &status));
	expect(!status.ending || status.ending == SAMPDRV_ENDING_CPU_FAILED);
	ask(&client, SAMPDRV_STOP, NULL);
	client_audit(&client);
	client_close(&client);
	return status.ending ? ENOMEM : 0;
}

static int load(__attribute__((unused)) const struct scenario *scenario)
{
	int error;

	expect(!machine_unload_module());
	arm(getpid());
	error = machine_load_module();
	if (error) {
		expect(access("/dev/" SAMPDRV_NAME, F_OK) && !machine_load_module());
		return ENOMEM; /* sysfs has other names for it */
	}
	return 0;
}

static void exhaust(const struct scenario *scenario)
{
	unsigned int refusals = 0;

	for (turn = 1;; turn++) {
		bool injected;
		int error;

		random_seed(0);
		error = scenario->play(scenario);
		injected = disarm();
		if (error && !(injected && (error == ENOMEM || error == EFAULT)))
			errx(1, "%s, with fault %u: %s", scenario->name, turn, strerror(error));
		machine_await_quiet();
		if (!injected)
			break;
		refusals += !!error;
	}
	printf("%s: %u faults, %u refusals\n", scenario->name, turn - 1, refusals);
	expect(refusals);
}

void run_faults(const char *scenario)
{
	static const struct scenario scenarios[] = {
		{ "loading", load },
		{ "timer", collect, SAMPDRV_SAMPLER_TIMER, ALL_FLAGS },
		{ "pmu", collect, SAMPDRV_SAMPLER_PMU },
		{ "shared", collect, SAMPDRV_SAMPLER_SHARED },
		{ "hotplug", meet_new_cpu, SAMPDRV_SAMPLER_SHARED, ALL_FLAGS },
	};

	machine_set_watchdog(false);
	aim_faults_at_modules();
	for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
		if (!strcmp(scenarios[i].name, scenario)) {
			exhaust(&scenarios[i]);
			return;
		}
	}
	errx(2, "there is no scenario called %s", scenario);
}
