// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/driver/driver.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>

#include "sampler/driver/device.h"
#include "sampler/driver/listing.h"
#include "sampler/driver/refusal.h"
#include "sampler/driver/rings.h"
#include "sampler/driver/watchdog.h"

#define SIDEBAND_RING_SIZE (1 << 20)
#define TABLES_BUDGET (128UL << 20)
#define RINGS_BUDGET (256UL << 20)
#define FRAME_POINTER_NOTE                                                  \
	"without CAP_SYS_PTRACE, user stacks follow frame pointers alone: " \
	"they may skip callers, and none counts as whole"

struct driver {
	struct sampler sampler;
	const struct sampler_request *request;
	struct sampdrv_config config;
	struct sampdrv_status status;
	struct rings rings;
	struct listing listing;
	uint64_t sideband_lost_at_listing;
	bool stopped;
	int guard;
	bool holds_files;
	bool has_new_target; /* whose mappings are to be listed again, as a target's */
};

static struct driver *driver_of(struct sampler *sampler)
{
	return container_of(sampler, struct driver, sampler);
}

static size_t within_memory(size_t budget)
{
	return MIN(budget, (size_t)get_phys_pages() * getpagesize() / 32);
}

size_t driver_default_table_memory(void)
{
	return within_memory(TABLES_BUDGET);
}

size_t driver_default_ring_size(size_t most)
{
	size_t share = within_memory(RINGS_BUDGET) / get_nprocs() / 2;

	while (most > share && most > SAMPDRV_MIN_RING_SIZE)
		most /= 2;
	return most;
}

static void read_status(struct driver *driver)
{
	driver->status = (struct sampdrv_status){ .size = sizeof(driver->status) };
	ioctl(driver->sampler.fd, SAMPDRV_STATUS, &driver->status);
	driver->sampler.switches_lost = driver->status.switches_lost;
	if (!driver->stopped)
		driver->sampler.time = driver->status.time;
	if (driver->status.ending != SAMPDRV_ENDING_OWNER)
		driver->sampler.ending = driver->status.ending;
}

/* Returns 0 or an errno. */
static int map_new_rings(struct driver *driver)
{
	for (uint32_t cpu = 0;
	     cpu < driver->sampler.cpu_limit && driver->rings.cpu_count < driver->status.cpu_count;
	     cpu++) {
		int code = rings_map(&driver->rings, driver->sampler.fd, cpu, &driver->config);

		if (code && code != ENXIO)
			return code;
	}
	return 0;
}

static struct error *list(struct sampler *sampler, struct record_sink *sink)
{
	struct driver *driver = driver_of(sampler);

	driver->sideband_lost_at_listing = driver->status.sideband_lost;
	driver->has_new_target = false;
	return listing_run(&driver->listing, sampler->fd, sink);
}

/* It fails only for one that has just ended, which simply yields nothing. */
static void add_process(struct sampler *sampler, pid_t pid)
{
	struct sampdrv_target target = { sizeof(target), pid };

	if (!ioctl(sampler->fd, SAMPDRV_ADD_TARGET, &target))
		driver_of(sampler)->has_new_target = true;
}

static struct error *add_cgroup(struct sampler *sampler, const char *path)
{
	struct sampdrv_cgroup_target target = { .size = sizeof(target), .path = (uintptr_t)path };

	driver_of(sampler)->has_new_target |= driver_of(sampler)->request->stacks;
	if (!ioctl(sampler->fd, SAMPDRV_ADD_CGROUP, &target))
		return NULL;
	if (errno == ENOSPC)
		return error_remedy(
			error_new("the driver follows at most %d cgroups", SAMPDRV_MAX_CGROUPS),
			"take the whole system, or a cgroup above them, and filter the report");
	return error_errno(errno, "the driver cannot follow the cgroup '%s'", path);
}

static int take_file(struct sampler *sampler, uint32_t handle, bool keep_holding)
{
	struct sampdrv_file file = { sizeof(file), handle, keep_holding ? SAMPDRV_FILE_KEEP : 0 };

	return ioctl(sampler->fd, SAMPDRV_TAKE_FILE, &file);
}

static int load_table(struct sampler *sampler, struct sampdrv_table *table)
{
	return ioctl(sampler->fd, SAMPDRV_LOAD_TABLE, table) ? errno : 0;
}

/* After a refusal the driver goes on copying stacks there, which is only slower. */
static void identify_code(struct sampler *sampler, const struct sampdrv_code *code)
{
	ioctl(sampler->fd, SAMPDRV_IDENTIFY_CODE, code);
}

static struct error *start(struct sampler *sampler)
{
	struct driver *driver = driver_of(sampler);

	read_status(driver);
	if (ioctl(sampler->fd, SAMPDRV_START, 0))
		return error_remedy(error_errno(errno,
						"the collection ended before it could start"),
				    "try again");
	return NULL;
}

static void pause_sampling(struct sampler *sampler)
{
	struct driver *driver = driver_of(sampler);

	ioctl(sampler->fd, SAMPDRV_PAUSE, 0);
	read_status(driver);
}

static void drain(struct sampler *sampler, struct record_sink *sink)
{
	struct driver *driver = driver_of(sampler);
	bool has_gap;

	read_status(driver);
	map_new_rings(driver);
	listing_continue(&driver->listing, sampler->fd, sink);

	/*
	 * What was lost can be made up for by looking at what there is: before the rings, for the
	 * samples in them, and again after, since their older records may have undone the first.
	 */
	has_gap = driver->status.sideband_lost > driver->sideband_lost_at_listing;
	if (has_gap)
		error_destroy(list(sampler, sink));
	rings_drain(&driver->rings,
		    driver->status.state == SAMPDRV_STATE_ENDED ? UINT64_MAX - 1 :
								  driver->status.time,
		    sink);
	if (has_gap || driver->has_new_target)
		error_destroy(list(sampler, sink));
}

static void stop(struct sampler *sampler)
{
	struct driver *driver = driver_of(sampler);

	if (driver->stopped)
		return;
	/* Pausing is at once, while stopping goes on to wait for late interrupts. */
	pause_sampling(sampler);
	driver->stopped = true;
	ioctl(sampler->fd, SAMPDRV_STOP, 0);
}

static bool read_stats(struct sampler *sampler, uint32_t cpu, struct sampdrv_books *out)
{
	struct driver *driver = driver_of(sampler);
	uint64_t unread;

	*out = (struct sampdrv_books){ .size = sizeof(*out), .cpu = cpu };
	if (ioctl(sampler->fd, SAMPDRV_BOOKS, out) || !(out->flags & SAMPDRV_CPU_RINGS))
		return false;
	unread = out->stored - rings_samples_read(&driver->rings, cpu);
	out->stored -= unread;
	/* After the last drain, only a ring that could not be mapped has any. */
	if (driver->stopped)
		out->lost += unread;
	else
		out->taken -= unread;
	/* The total also has losses that belong to no CPU. */
	out->sideband_lost = cpu == driver->rings.first_cpu ? driver->status.sideband_lost : 0;
	return true;
}

static void destroy(struct sampler *sampler)
{
	struct driver *driver = driver_of(sampler);

	rings_deinit(&driver->rings);
	vector_deinit(&driver->listing);
	cleanup_close(&sampler->fd);
	watchdog_resume(&driver->guard);
	free(driver);
}

static const struct sampler_operations operations = {
	.list = list,
	.add_process = add_process,
	.add_cgroup = add_cgroup,
	.take_file = take_file,
	.load_table = load_table,
	.identify_code = identify_code,
	.start = start,
	.pause = pause_sampling,
	.drain = drain,
	.stop = stop,
	.read_stats = read_stats,
	.destroy = destroy,
};

static struct error *configure(struct driver *driver, enum sampler_kind kind)
{
	const struct events *events = driver->request->events;
	struct sampdrv_event configs[SAMPDRV_MAX_EVENTS];

	for (size_t i = 0; i < events->count; i++)
		configs[i] = events->items[i].config;
	driver->config = (struct sampdrv_config){
		.size = sizeof(driver->config),
		.flags = (driver->request->pid_count ? SAMPDRV_CONFIG_TARGETS : 0) |
			 (driver->request->without_children ? SAMPDRV_CONFIG_NO_CHILDREN : 0) |
			 (driver->request->by_cgroup ? SAMPDRV_CONFIG_CGROUPS : 0) |
			 (driver->holds_files ? SAMPDRV_CONFIG_FILES : 0) |
			 (driver->request->stacks ? SAMPDRV_CONFIG_STACKS : 0) |
			 (driver->request->switches ? SAMPDRV_CONFIG_SWITCHES : 0) |
			 (driver->request->switches == SWITCHES_WITH_STACKS ?
				  SAMPDRV_CONFIG_SWITCH_STACKS :
				  0),
		.sampler = kind,
		.event_count = events->count,
		.events = (uintptr_t)configs,
		.event_size = sizeof(configs[0]),
		.sample_ring_size = driver->request->ring_size,
		.sideband_ring_size = driver_default_ring_size(SIDEBAND_RING_SIZE),
		.table_memory = driver->request->table_memory,
	};
	if (ioctl(driver->sampler.fd, SAMPDRV_CONFIGURE, &driver->config))
		return refusal_explain(&driver->config, errno, events);
	return NULL;
}

static struct error *take_counters(struct driver *driver)
{
	struct error *error = refusal_check_pmu(driver->request->events) ?:
				      configure(driver, SAMPLER_PMU);

	if (driver->config.refusal != SAMPDRV_REFUSAL_RESERVED || !watchdog_is_on())
		return error;
	error_destroy(error);
	driver->sampler.paused_watchdog = true;
	return watchdog_pause(&driver->guard, driver->request->pauses_armed_watchdog) ?:
		       configure(driver, SAMPLER_PMU);
}

static struct error *skip_cpus(struct driver *driver, uint64_t features)
{
	if (driver->request->cpus.limited && !(features & SAMPDRV_FEATURE_SKIP_CPU))
		return error_remedy(error_new("the loaded module is too old for -cpu-mask"),
				    "build and load the module that came with this runsa");
	for (unsigned long cpu = 0; cpu < driver->sampler.cpu_limit; cpu++)
		if (!cpu_mask_has(&driver->request->cpus, cpu) &&
		    ioctl(driver->sampler.fd, SAMPDRV_SKIP_CPU, cpu))
			return error_errno(errno, "the driver cannot leave out CPU %lu", cpu);
	return NULL;
}

static struct error *prepare(struct driver *driver, enum sampler_kind kind)
{
	static const uint64_t features[] = { [SAMPLER_PMU] = SAMPDRV_FEATURE_PMU,
					     [SAMPLER_SHARED] = SAMPDRV_FEATURE_SHARED,
					     [SAMPLER_TIMER] = SAMPDRV_FEATURE_TIMER };
	struct sampdrv_info info = {};
	struct error *error = device_open(&driver->sampler.fd, &info);
	int code;

	if (error)
		return error;
	if (~info.features &
	    (features[kind] | SAMPDRV_FEATURE_STACKS |
	     (driver->request->switches ? SAMPDRV_FEATURE_SWITCHES : 0) |
	     (driver->request->without_children ? SAMPDRV_FEATURE_NO_CHILDREN : 0)))
		return error_remedy(
			error_new("the loaded module, version %.32s, is too old for this runsa",
				  info.version),
			"build and load the module that came with this runsa");
	driver->sampler.cpu_limit = info.cpu_limit;
	driver->sampler.tells_final_time = info.features & SAMPDRV_FEATURE_FINAL_TIME;
	driver->holds_files = info.features & SAMPDRV_FEATURE_FILES;
	if (driver->request->stacks && !driver->holds_files)
		driver->sampler.note = FRAME_POINTER_NOTE;
	watchdog_repair();
	error = kind == SAMPLER_PMU ? take_counters(driver) : configure(driver, kind);
	error = error ?: skip_cpus(driver, info.features);
	if (error)
		return error;
	read_status(driver);
	code = map_new_rings(driver);
	for (size_t i = 0; i < driver->request->pid_count; i++)
		add_process(&driver->sampler, driver->request->pids[i]);
	return code ? error_errno(code, "cannot map the driver's rings") : NULL;
}

struct error *driver_open(enum sampler_kind kind, const struct sampler_request *request,
			  struct sampler **sampler)
{
	struct driver *driver = xcalloc(1, sizeof(*driver));
	struct error *error;

	driver->sampler.operations = &operations;
	driver->request = request;
	driver->guard = -1;
	error = prepare(driver, kind);
	if (error)
		destroy(&driver->sampler);
	else
		*sampler = &driver->sampler;
	return error;
}
