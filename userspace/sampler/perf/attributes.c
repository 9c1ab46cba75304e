// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/attributes.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/file.h"
#include "events/encoding.h"
#include "procfs/descriptors.h"
#include "sampler/perf/entry.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define SHORTEST_TIMER_PERIOD 10000

/* With less, the end of perf's interrupt uses up the next period, and is all that gets sampled. */
#define SHORTEST_KERNEL_PERIOD 32768

/* rax to rip, and r8 to r15. */
#define PERF_USER_REGISTERS 0xff01ff

/*
 * A thread's inherited events keep their period for life, so it cannot be varied. Instead it is
 * set off from the one asked for by one part in this many. Against a loop in step with that
 * period, or with a fraction or multiple of it, samples then walk once around the loop in 37
 * steps; the golden ratio's .618 makes each later round fall in the widest gaps left so far.
 */
#define DETUNING 36.6180339887

static int open_event(struct perf_event_attr attributes, int target, int cpu, unsigned long flags)
{
	int fd = (int)syscall(SYS_perf_event_open, &attributes, target, cpu, -1,
			      flags | PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (descriptors_have_room(fd))
		return fd;
	close(fd);
	return -EMFILE;
}

int perf_open(struct perf_event_attr attributes, pid_t tid, int cpu)
{
	attributes.inherit &= tid >= 0;
	return open_event(attributes, tid, cpu, 0);
}

int perf_open_cgroup(struct perf_event_attr attributes, int cgroup, int cpu)
{
	attributes.inherit = 0;
	return open_event(attributes, cgroup, cpu, PERF_FLAG_PID_CGROUP);
}

void perf_read(int fd, struct perf_reading *reading)
{
	struct perf_reading fresh = {};

	if (fd >= 0 && read(fd, &fresh, sizeof(fresh)) > 0)
		*reading = fresh;
}

struct perf_event_attr perf_plain_attributes(const struct perf_plan *plan)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | (plan->cgroups ? PERF_SAMPLE_CGROUP : 0),
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING |
			       (plan->counts_lost ? PERF_FORMAT_LOST : 0),
		.disabled = 1,
		.exclude_kernel = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

struct perf_event_attr perf_sideband_attributes(const struct perf_plan *plan)
{
	struct perf_event_attr attributes = perf_plain_attributes(plan);

	attributes.disabled = 0;
	attributes.inherit = 1;
	attributes.task = attributes.comm = attributes.comm_exec = 1;
	attributes.mmap = attributes.mmap2 = 1;
	attributes.cgroup = plan->cgroups && plan->cgroup_paths;
	return attributes;
}

static void choose_hardware(struct perf_event_attr *attributes, const struct sampdrv_event *config,
			    unsigned int core_type)
{
	const struct sampdrv_encoding *encoding = &config->encodings[core_type];

	attributes->type = encoding->perf_type;
	attributes->config = encoding_code(encoding);
	attributes->config1 = encoding->extra;
	attributes->precise_ip = config->precise;
	/* Intel's precise sampling requires this, and AMD's refuses it. */
	attributes->exclude_guest = !config->precise || processor_get()->vendor != VENDOR_AMD;
}

void perf_ask_for_stacks(struct perf_event_attr *attributes, const struct perf_plan *plan)
{
	attributes->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
				   PERF_SAMPLE_STACK_USER;
	attributes->exclude_callchain_kernel = attributes->exclude_kernel; /* it takes privilege */
	attributes->sample_max_stack = plan->kernel_depth;
	attributes->sample_regs_user = PERF_USER_REGISTERS;
	attributes->sample_stack_user = plan->dump_size;
}

struct perf_event_attr perf_sampling_attributes(const struct perf_plan *plan, size_t index,
						unsigned int core_type)
{
	const struct event *event = &plan->events->items[index];
	struct perf_event_attr attributes = perf_plain_attributes(plan);

	attributes.config = PERF_COUNT_SW_CPU_CLOCK;
	attributes.sample_period = plan->periods[index];
	attributes.inherit = 1;
	attributes.exclude_user = !(plan->modes[index] & SAMPDRV_EVENT_USER);
	attributes.exclude_kernel = !(plan->modes[index] & SAMPDRV_EVENT_KERNEL);
	attributes.exclude_idle = event->clock && plan->has_common_cgroup;
	if (!event->clock)
		choose_hardware(&attributes, &event->config, core_type);
	if (perf_has_stacks(plan, index))
		perf_ask_for_stacks(&attributes, plan);
	if (perf_has_stacks(plan, index) && !event->clock && plan->live_registers)
		perf_ask_for_live_registers(&attributes);
	return attributes;
}

/* @what is allowed to everyone at settings up to @level. */
static struct error *explain_forbidden(const char *what, long level)
{
	long setting = file_read_number(PARANOID, 2);
	struct error *error;

	if (setting <= level)
		error = error_remedy(error_new("a security policy forbids %s", what),
				     "allow perf_event_open in the SELinux or AppArmor policy");
	else
		error = error_remedy(
			error_new("kernel.perf_event_paranoid=%ld forbids %s", setting, what),
			"run as root or with %s, or run: sudo sysctl kernel.perf_event_paranoid=%ld",
			setting > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON", level);
	return error_with_code(error, EACCES);
}

static struct error *explain_event(int code, const struct event *event)
{
	if (code == EBUSY)
		return error_remedy(
			error_new("the counters are held by another profiler"),
			"end it (runsa -status lists collections), or use -e " EVENT_CLOCK);
	if (event->config.precise)
		return error_remedy(error_new("this machine cannot sample '%s' precisely",
					      event->name),
				    "try it without :p");
	return error_remedy(error_new("the kernel cannot count '%s' here", event->name),
			    "choose another event from runsa -list-events, or use -e " EVENT_CLOCK);
}

static struct error *explain(int code, pid_t tid, const struct event *event)
{
	if (code == EMFILE)
		return error_remedy(
			error_new("too few open files are allowed for perf's events"),
			"raise the limit (ulimit -n), or sample the whole system with -a");
	if (code == ESRCH)
		return error_remedy(error_new("there is no process %d", tid),
				    "check the pid with ps");
	if (code == EACCES && tid > 0)
		return error_remedy(error_new("this user may not observe process %d", tid),
				    "run as its owner, as root, or with CAP_PERFMON");
	if (code == EPERM && !event)
		return error_remedy(
			error_new("perf_event_open is blocked, as by Docker's seccomp profile"),
			"give the container --cap-add PERFMON, or SYS_ADMIN where its engine or "
			"profile does not know that; or run on the host");
	if (code == ENOSYS)
		return error_remedy(
			error_new("this kernel or sandbox has no perf_event_open"),
			"use a kernel built with CONFIG_PERF_EVENTS, outside any sandbox");
	if (event && code != ENOMEM)
		return explain_event(code, event);
	return error_errno(code, "perf_event_open failed");
}

struct error *perf_explain(int code, pid_t tid, const struct event *event)
{
	return error_with_code(explain(code, tid, event), code);
}

/* Returns 0 or an errno. */
static int try_open(struct perf_event_attr attributes, pid_t tid, int cpu)
{
	AUTO_CLOSE int fd = perf_open(attributes, tid, cpu);

	return fd < 0 ? -fd : 0;
}

static struct error *check_access(const struct perf_plan *plan)
{
	int code = try_open(perf_plain_attributes(plan), 0, -1);

	if (code && code != EACCES)
		return perf_explain(code, 0, NULL);
	if ((plan->whole_system || plan->by_cgroup) &&
	    try_open(perf_plain_attributes(plan), -1, 0) == EACCES)
		return explain_forbidden(plan->by_cgroup ? "sampling a container or cgroup" :
							   "sampling the whole system",
					 0);
	return code ? explain_forbidden("sampling", 2) : NULL;
}

static void find_features(struct perf_plan *plan)
{
	struct perf_event_attr attributes = perf_plain_attributes(plan);

	perf_ask_for_live_registers(&attributes);
	plan->live_registers = !try_open(attributes, 0, -1);
	plan->counts_lost = true;
	plan->counts_lost = !try_open(perf_plain_attributes(plan), 0, -1);
	plan->cgroups = true;
	plan->cgroups = !try_open(perf_plain_attributes(plan), 0, -1);
}

static bool may_sample_kernel(const struct perf_plan *plan)
{
	struct perf_event_attr attributes = perf_plain_attributes(plan);

	attributes.exclude_kernel = 0;
	return try_open(attributes, 0, -1) != EACCES;
}

static struct error *choose_modes(struct perf_plan *plan)
{
	bool kernel = may_sample_kernel(plan);

	if (!kernel)
		plan->switches = MIN(plan->switches, SWITCHES_PLAIN);
	for (size_t i = 0; i < plan->events->count; i++) {
		const struct event *event = &plan->events->items[i];

		plan->modes[i] = kernel ? event->config.flags : SAMPDRV_EVENT_USER;
		plan->user_only |= plan->modes[i] != event->config.flags;
		if (!kernel && event->requires_kernel)
			return explain_forbidden("sampling the kernel", 1);
	}
	return NULL;
}

static uint64_t shortest_period(const struct event *event, uint32_t modes)
{
	if (event->clock)
		return SHORTEST_TIMER_PERIOD;
	if (event->follows_time && (modes & SAMPDRV_EVENT_KERNEL))
		return SHORTEST_KERNEL_PERIOD;
	return 0;
}

static uint64_t detune(uint64_t wanted, uint64_t shortest)
{
	uint64_t period = MAX(wanted, shortest);
	uint64_t offset = (uint64_t)((double)period / DETUNING);

	return (period - offset < shortest ? period + offset : period - offset) | 1;
}

static void choose_periods(struct perf_plan *plan)
{
	for (size_t i = 0; i < plan->events->count; i++) {
		const struct event *event = &plan->events->items[i];
		uint64_t shortest = shortest_period(event, plan->modes[i]);

		plan->periods[i] = detune(event->config.period, shortest);
		plan->slowed |= event->config.period < shortest;
	}
}

static struct error *check_counters(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->items[i];

		if (!event->clock && !event->config.encoding_count)
			return error_remedy(
				error_new("this machine has no counters for '%s'", event->name),
				"use -collect hotspots or -e " EVENT_CLOCK ", which need none");
	}
	return NULL;
}

struct error *perf_plan_init(struct perf_plan *plan, const struct sampler_request *request)
{
	struct error *error;

	*plan = (struct perf_plan){ .events = request->events,
				    .cpus = &request->cpus,
				    .whole_system = !request->pid_count && !request->by_cgroup,
				    .by_cgroup = request->by_cgroup,
				    .switches = request->switches };
	descriptors_raise_limit();
	error = check_counters(plan->events) ?: check_access(plan);
	if (error)
		return error;
	find_features(plan);
	plan->has_common_cgroup = request->pid_count &&
				  !try_open(perf_plain_attributes(plan), -1, sched_getcpu());
	error = choose_modes(plan);
	if (!error)
		choose_periods(plan);
	return error;
}
