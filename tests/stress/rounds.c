// SPDX-License-Identifier: GPL-2.0-only
/*
 * A round is a collection's whole life, in which its counts are audited at least once. Its number is
 * its seed. An act is ten rounds beside two disturbances, and after it nothing may be left.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "disturbances.h"
#include "netlink.h"
#include "stress.h"
#include "tests/workloads/spin.h"

#define DISTURBER_COUNT 2
#define ROUNDS_IN_AN_ACT 10

enum ending {
	END_BY_STOPPING,
	END_BY_CLOSING,
	END_BY_ADMINISTRATOR,
	END_BY_KILLING,
	ENDING_COUNT
};

static const char *const ending_names[] = { "stop", "close", "netlink", "kill" };
static const char *const sampler_names[] = { NULL, "pmu", "shared", "timer" };

/* Shared by the act's processes. */
static struct plan {
	enum sampdrv_sampler sampler;
	enum ending ending;
	enum disturbance_kind disturbances[DISTURBER_COUNT];
	bool with_watchdog;
	atomic_ulong round;
	atomic_bool audited;
	atomic_bool over;
	struct tally tally;
} * plan;

static bool has(enum disturbance_kind kind)
{
	return plan->disturbances[0] == kind || plan->disturbances[1] == kind;
}

/* What an MSR tool does to perf is not the driver's to answer for. */
static void plan_act(void)
{
	*plan = (struct plan){};
	do {
		for (int i = 0; i < DISTURBER_COUNT; i++)
			plan->disturbances[i] = random_below(DISTURBANCE_COUNT);
	} while (plan->disturbances[0] == plan->disturbances[1] ||
		 (has(DISTURB_MSR_TOOL) && has(DISTURB_PERF)));
	plan->with_watchdog = !has(DISTURB_MSR_TOOL) && one_in(8);
}

static void plan_round(void)
{
	bool on_pmu = has(DISTURB_MSR_TOOL) || (!plan->with_watchdog && one_in(2));

	plan->sampler = on_pmu ? SAMPDRV_SAMPLER_PMU : SAMPDRV_SAMPLER_SHARED + random_below(2);
	plan->ending = random_below(ENDING_COUNT);
	plan->audited = false;
}

static void begin(struct client *client, enum sampdrv_sampler sampler)
{
	int error;

	while (!client_open(client)) {
		expect(has(DISTURB_UNLOADING));
		usleep(5000);
	}
	client_choose(client, sampler, random_flags());
	while ((error = client_configure(client))) {
		expect((error == EBUSY && has(DISTURB_PERF)) ||
		       (error == ENODEV && has(DISTURB_MSR_TOOL)));
		usleep(5000);
	}
	expect(!client_aim_at_self(client) && !client_map_rings(client));
	expect(!client_list(client, SAMPDRV_LIST_MAPPINGS, getpid()));
	if (one_in(16))
		expect(!client_list(client, SAMPDRV_LIST_TASKS, 0));
}

/* Nothing but an MSR tool may end a collection unasked. */
static void control(struct client *client, unsigned long request)
{
	struct sampdrv_status status = { .size = sizeof(status) };

	if (!ioctl(client->fd, request, 0))
		return;
	expect(errno == EALREADY && !ioctl(client->fd, SAMPDRV_STATUS, &status));
	expect(status.ending == SAMPDRV_ENDING_OVERWRITTEN && has(DISTURB_MSR_TOOL));
}

static void work(struct client *client)
{
	const uint32_t tables = SAMPDRV_CONFIG_FILES | SAMPDRV_CONFIG_STACKS;

	for (int turn = 0; turn < 2; turn++) {
		int error;

		spin(2 * TURNS_PER_MILLION);
		if (one_in(2))
			client_drain(client);
		if ((client->config.flags & tables) != tables)
			continue;
		error = client_take_file(client);
		expect(!error || error == ESTALE);
		error = client_load_table(client);
		expect(!error || error == EEXIST || error == ESTALE || error == ENOSPC);
	}
}

/* Only the pmu sampler has every overflow to itself, and it counts as lost those it missed. */
static void sample_and_audit(struct client *client)
{
	uint64_t overflows = machine_overflows();
	struct tally tally;

	control(client, SAMPDRV_START);
	work(client);
	control(client, SAMPDRV_PAUSE);
	overflows = machine_overflows() - overflows;
	tally = client_audit(client);
	if (plan->sampler == SAMPDRV_SAMPLER_PMU && !has(DISTURB_MSR_TOOL))
		expect(overflows <= tally.taken && overflows >= tally.stored + tally.filtered);
	plan->tally = tally;
	plan->audited = true;
}

static void stop_as_administrator(struct client *client)
{
	struct sampdrv_status status = { .size = sizeof(status) };
	struct message request;
	struct family family;
	int error;

	expect(family_open(&family) && !ioctl(client->fd, SAMPDRV_STATUS, &status));
	request = family_request(&family, SAMPDRV_CMD_LIST, 0);
	expect(!family_call(&family, &request, request.header.nlmsg_len));
	request = family_request(&family, SAMPDRV_CMD_STOP, status.id);
	error = family_call(&family, &request, request.header.nlmsg_len);
	close(family.socket);
	expect(!error || (error == EALREADY && has(DISTURB_MSR_TOOL)));
}

/* The signal is to find it anywhere: sampling, starting, stopping or configuring. */
static _Noreturn void await_death(struct client *client)
{
	for (;;) {
		struct client other;

		control(client, SAMPDRV_START);
		work(client);
		if (one_in(2))
			control(client, SAMPDRV_PAUSE);
		begin(&other, SAMPDRV_SAMPLER_TIMER);
		client_close(&other);
	}
}

static void collect(void)
{
	struct client client, neighbour;
	bool has_neighbour = one_in(8);

	begin(&client, plan->sampler);
	if (has_neighbour) {
		begin(&neighbour, plan->sampler == SAMPDRV_SAMPLER_SHARED ? plan->sampler :
									    SAMPDRV_SAMPLER_TIMER);
		control(&neighbour, SAMPDRV_START);
	}
	sample_and_audit(&client);
	if (plan->ending == END_BY_KILLING)
		await_death(&client);
	control(&client, SAMPDRV_START);
	work(&client);
	if (plan->ending == END_BY_STOPPING)
		control(&client, SAMPDRV_STOP);
	else if (plan->ending == END_BY_ADMINISTRATOR)
		stop_as_administrator(&client);
	if (plan->ending != END_BY_CLOSING)
		plan->tally = client_audit(&client);
	client_close(&client);
	if (has_neighbour) {
		control(&neighbour, SAMPDRV_STOP);
		client_audit(&neighbour);
		client_close(&neighbour);
	}
}

/* It takes a step in each round, unless the last is still under way. */
static pid_t start_disturber(enum disturbance_kind kind)
{
	uint64_t seed = random_word();
	pid_t child = fork();

	if (child)
		return child;
	random_seed(seed);
	for (uint64_t last = UINT64_MAX; !plan->over; usleep(10000)) {
		if (plan->round == last)
			continue;
		last = plan->round;
		disturbances[kind].step();
	}
	_exit(0);
}

static void collect_until_killed(void)
{
	pid_t collector = fork();
	int status;

	if (!collector)
		collect();
	while (!plan->audited) {
		expect(!waitpid(collector, &status, WNOHANG));
		usleep(10000);
	}
	usleep(random_below(60000));
	expect(!kill(collector, SIGKILL) && waitpid(collector, &status, 0) == collector);
	expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void play_round(uint64_t number)
{
	random_seed(number);
	plan_round();
	printf("round %lu: %s %s %s %s", number, sampler_names[plan->sampler],
	       ending_names[plan->ending], disturbances[plan->disturbances[0]].name,
	       disturbances[plan->disturbances[1]].name);
	fflush(stdout);
	plan->round = number;
	if (plan->ending == END_BY_KILLING)
		collect_until_killed();
	else
		collect();
	printf(": taken %lu stored %lu lost %lu filtered %lu\n", plan->tally.taken,
	       plan->tally.stored, plan->tally.lost, plan->tally.filtered);
}

static void end_disturbances(void)
{
	plan->over = true;
}

/* A paused bystander keeps the hooks in, which makes rounds quicker, and is told of everything. */
static void play_act(uint64_t first, uint64_t end)
{
	pid_t disturbers[DISTURBER_COUNT];
	struct client bystander;
	bool has_bystander;

	random_seed(~first);
	plan_act();
	plan->round = first;
	has_bystander = !has(DISTURB_UNLOADING) && !one_in(8);
	if (plan->with_watchdog)
		machine_set_watchdog(true);
	for (int i = 0; i < DISTURBER_COUNT; i++)
		disturbers[i] = start_disturber(plan->disturbances[i]);
	if (has_bystander)
		begin(&bystander, SAMPDRV_SAMPLER_TIMER);
	for (uint64_t number = first; number < end; number++)
		play_round(number);
	end_disturbances();
	for (int i = 0; i < DISTURBER_COUNT; i++)
		await_success(disturbers[i]);
	if (has_bystander) {
		client_audit(&bystander);
		client_close(&bystander);
	}
	if (plan->with_watchdog)
		machine_set_watchdog(false);
	machine_await_quiet();
}

void run_rounds(uint64_t first, uint64_t count)
{
	const uint64_t end = first + count;

	plan = mmap(NULL, sizeof(*plan), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	expect(plan != MAP_FAILED && !atexit(end_disturbances));
	machine_set_watchdog(false);
	for (; first < end; first += ROUNDS_IN_AN_ACT)
		play_act(first, MIN(first + ROUNDS_IN_AN_ACT, end));
}
