// SPDX-License-Identifier: GPL-2.0-only
#include "driver/control/ioctl.h"

#include <linux/nospec.h>
#include <linux/slab.h>

#include "driver/code/spaces.h"
#include "driver/collection/cpu.h"
#include "driver/collection/files.h"
#include "driver/control/argument.h"
#include "driver/control/lifecycle.h"
#include "driver/sampler/sampler.h"
#include "driver/tracking/list.h"
#include "driver/tracking/mappings.h"

static int add_target(const struct sampdrv_scope *scope, const void __user *user)
{
	struct sampdrv_target target;

	return sampdrv_argument_read(&target, sizeof(target), user) ?:
		       sampdrv_scope_add_target(scope, target.pid);
}

static int add_cgroup(const struct sampdrv_scope *scope, const void __user *user)
{
	struct sampdrv_cgroup_target target;
	int error = sampdrv_argument_read(&target, sizeof(target), user);

	if (error || target.reserved)
		return error ?: -EINVAL;
	return sampdrv_scope_add_cgroup(scope, u64_to_user_ptr(target.path));
}

static int take_file(const struct sampdrv_scope *scope, const void __user *user)
{
	struct sampdrv_file file;
	int error = sampdrv_argument_read(&file, sizeof(file), user);

	if (error || !scope->files || (file.flags & ~SAMPDRV_FILE_KEEP) || file.reserved)
		return error ?: -EINVAL;
	return sampdrv_files_take(scope->files, file.handle, file.flags & SAMPDRV_FILE_KEEP);
}

static int load_table(const struct sampdrv_scope *scope, void __user *user)
{
	struct sampdrv_table table;
	int error = sampdrv_argument_read(&table, sizeof(table), user);

	if (error || !scope->spaces)
		return error ?: -EINVAL;
	return sampdrv_tables_load(&scope->spaces->tables, &table) ?:
		       sampdrv_argument_write(user, &table, sizeof(table));
}

static int identify_code(const struct sampdrv_scope *scope, const void __user *user)
{
	struct sampdrv_code code;
	int error = sampdrv_argument_read(&code, sizeof(code), user);

	if (error || !scope->spaces)
		return error ?: -EINVAL;
	return sampdrv_spaces_identify(scope->spaces, &code);
}

static int list(struct sampdrv_collection *collection, void __user *user, sampdrv_lister *lister)
{
	struct sampdrv_list request;

	return sampdrv_argument_read(&request, sizeof(request), user)	  ?:
		       sampdrv_list(&collection->scope, &request, lister) ?:
		       sampdrv_argument_write(user, &request, sizeof(request));
}

static int get_status(struct sampdrv_collection *collection, void __user *user)
{
	struct sampdrv_status status;
	struct sampdrv_cpu *cpu;
	unsigned int number;
	int error = sampdrv_argument_read(&status, sizeof(status), user);

	if (error || status.reserved)
		return error ?: -EINVAL;
	status.id = collection->id;
	status.cpu_count = 0;
	status.switches_lost = 0;
	status.sideband_lost = sampdrv_mappings_missed() - collection->mappings_missed_before;

	/*
	 * Ending a collection sets its state first, and then stops its CPUs one by one. Without the
	 * lock, a reader could see that it has ended, drain the rings a last time, and miss the
	 * samples of a CPU that had yet to stop. sampdrv_collection_end() holds the lock
	 * throughout.
	 */
	mutex_lock(&sampdrv_lock);
	status.time = ktime_get_mono_fast_ns();
	status.state = collection->state;
	status.ending = collection->ending;
	for_each_possible_cpu(number) {
		cpu = sampdrv_collection_cpu(collection, number);
		if (!cpu)
			continue;
		status.sideband_lost += READ_ONCE(cpu->sideband_lost);
		status.switches_lost += READ_ONCE(cpu->switches.lost);
		status.cpu_count++;
	}
	mutex_unlock(&sampdrv_lock);
	return sampdrv_argument_write(user, &status, sizeof(status));
}

static void read_stats(struct sampdrv_collection *collection, struct sampdrv_books *stats)
{
	struct sampdrv_cpu *cpu = sampdrv_collection_cpu(collection, stats->cpu);

	if (!cpu)
		return;
	sampdrv_lock_with_cpus();
	if (cpu->stage != SAMPDRV_STAGE_DETACHED && collection->sampler->account)
		collection->sampler->account(cpu);
	sampdrv_cpu_read_stats(cpu, stats);
	sampdrv_unlock_with_cpus();
}

static int fill_stats(struct sampdrv_collection *collection, void __user *user,
		      struct sampdrv_books *stats)
{
	int error = sampdrv_argument_read(stats, sizeof(*stats), user);

	if (error || stats->reserved || stats->cpu >= nr_cpu_ids)
		return error ?: -EINVAL;
	stats->cpu = array_index_nospec(stats->cpu, nr_cpu_ids);
	memset((u8 *)stats + offsetofend(struct sampdrv_books, cpu), 0,
	       sizeof(*stats) - offsetofend(struct sampdrv_books, cpu));
	read_stats(collection, stats);
	return sampdrv_argument_write(user, stats, sizeof(*stats));
}

static int get_stats(struct sampdrv_collection *collection, void __user *user)
{
	struct sampdrv_books *stats = kmalloc(sizeof(*stats), GFP_KERNEL);
	int error = stats ? fill_stats(collection, user, stats) : -ENOMEM;

	kfree(stats);
	return error;
}

long sampdrv_collection_ioctl(struct sampdrv_collection *collection, unsigned int request,
			      unsigned long argument)
{
	void __user *user = (void __user *)argument;

	switch (request) {
	case SAMPDRV_ADD_TARGET:
		return add_target(&collection->scope, user);
	case SAMPDRV_ADD_CGROUP:
		return add_cgroup(&collection->scope, user);
	case SAMPDRV_TAKE_FILE:
		return take_file(&collection->scope, user);
	case SAMPDRV_LOAD_TABLE:
		return load_table(&collection->scope, user);
	case SAMPDRV_IDENTIFY_CODE:
		return identify_code(&collection->scope, user);
	case SAMPDRV_LIST_TASKS:
		return list(collection, user, sampdrv_list_tasks);
	case SAMPDRV_LIST_MAPPINGS:
		return list(collection, user, sampdrv_list_mappings);
	case SAMPDRV_START:
		return argument ? -EINVAL : sampdrv_collection_set_running(collection, true);
	case SAMPDRV_PAUSE:
		return argument ? -EINVAL : sampdrv_collection_set_running(collection, false);
	case SAMPDRV_SKIP_CPU:
		return sampdrv_collection_skip_cpu(collection, argument);
	case SAMPDRV_STOP:
		return argument ? -EINVAL :
				  sampdrv_collection_stop(collection, SAMPDRV_ENDING_OWNER);
	case SAMPDRV_STATUS:
		return get_status(collection, user);
	case SAMPDRV_BOOKS:
		return get_stats(collection, user);
	default:
		return -ENOTTY;
	}
}
