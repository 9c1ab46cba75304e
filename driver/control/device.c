// SPDX-License-Identifier: GPL-2.0-only
#include "driver/control/device.h"

#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "driver/code/spaces.h"
#include "driver/collection/collection.h"
#include "driver/collection/files.h"
#include "driver/control/argument.h"
#include "driver/tracking/list.h"
#include "driver/tracking/mappings.h"

struct client {
	struct sampdrv_owner owner;
	bool may_take_files;
	struct mutex configuring; /* lets one thread set the next */
	struct sampdrv_collection *collection; /* set once */
};

static struct sampdrv_collection *collection_of(const struct file *file)
{
	const struct client *client = file->private_data;

	/* Pairs with the release in create_collection(). */
	return smp_load_acquire(&client->collection);
}

static int device_open(struct inode *inode, struct file *file)
{
	struct client *client;

	if (!perfmon_capable())
		return -EPERM;
	client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);
	if (!client)
		return -ENOMEM;
	client->owner.namespace = get_pid_ns(task_active_pid_ns(current));
	client->owner.process = get_task_pid(current, PIDTYPE_TGID);
	client->owner.user = current_euid();
	get_task_comm(client->owner.name, current);
	client->may_take_files = ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE);
	mutex_init(&client->configuring);
	file->private_data = client;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	if (client->collection)
		sampdrv_collection_destroy(client->collection);
	put_pid(client->owner.process);
	put_pid_ns(client->owner.namespace);
	mutex_destroy(&client->configuring);
	kfree(client);
	return 0;
}

static int get_info(const struct client *client, void __user *user)
{
	struct sampdrv_info info;
	int error = sampdrv_argument_read(&info, sizeof(info), user);

	if (error || info.reserved)
		return error ?: -EINVAL;
	info.cpu_limit = nr_cpu_ids;
	info.features = SAMPDRV_FEATURE_PMU | SAMPDRV_FEATURE_SHARED | SAMPDRV_FEATURE_TIMER |
			SAMPDRV_FEATURE_CGROUPS | SAMPDRV_FEATURE_STACKS |
			SAMPDRV_FEATURE_SKIP_CPU | SAMPDRV_FEATURE_SWITCHES |
			SAMPDRV_FEATURE_NO_CHILDREN | SAMPDRV_FEATURE_FINAL_TIME |
			SAMPDRV_FEATURE_MOVED_CODE | SAMPDRV_FEATURE_OTHER_STACKS |
			(client->may_take_files ? SAMPDRV_FEATURE_FILES : 0);
	info.tsc_khz = tsc_khz;
	strscpy_pad(info.version, SAMPDRV_VERSION, sizeof(info.version));
	return sampdrv_argument_write(user, &info, sizeof(info));
}

static int create_collection(struct client *client, struct sampdrv_config *config,
			     const struct sampdrv_event *events)
{
	struct sampdrv_collection *collection = ERR_PTR(-EALREADY);

	mutex_lock(&client->configuring);
	if (!client->collection)
		collection = sampdrv_collection_create(&client->owner, config, events);
	if (!IS_ERR(collection)) {
		/* Pairs with the acquire in collection_of(). */
		smp_store_release(&client->collection, collection);
	}
	mutex_unlock(&client->configuring);
	return PTR_ERR_OR_ZERO(collection);
}

static int configure(struct client *client, void __user *user)
{
	struct sampdrv_config config;
	struct sampdrv_event *events;
	int error = sampdrv_argument_read(&config, sizeof(config), user);

	if (error)
		return error;
	if ((config.flags & SAMPDRV_CONFIG_FILES) && !client->may_take_files)
		return -EPERM;
	events = sampdrv_argument_check_config(&config);
	if (IS_ERR(events))
		return PTR_ERR(events);
	config.refusal = SAMPDRV_REFUSAL_NONE;
	config.refusal_detail = 0;
	error = create_collection(client, &config, events);
	kfree(events);
	return sampdrv_argument_write(user, &config, sizeof(config)) ?: error;
}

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

	/* Under the lock, a collection that has ended has also taken its last sample. */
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

static int fill_stats(struct sampdrv_collection *collection, void __user *user,
		      struct sampdrv_books *stats)
{
	int error = sampdrv_argument_read(stats, sizeof(*stats), user);

	if (error || stats->reserved || stats->cpu >= nr_cpu_ids)
		return error ?: -EINVAL;
	stats->cpu = array_index_nospec(stats->cpu, nr_cpu_ids);
	memset((u8 *)stats + offsetofend(struct sampdrv_books, cpu), 0,
	       sizeof(*stats) - offsetofend(struct sampdrv_books, cpu));
	sampdrv_collection_read_stats(collection, stats);
	return sampdrv_argument_write(user, stats, sizeof(*stats));
}

static int get_stats(struct sampdrv_collection *collection, void __user *user)
{
	struct sampdrv_books *stats = kmalloc(sizeof(*stats), GFP_KERNEL);
	int error = stats ? fill_stats(collection, user, stats) : -ENOMEM;

	kfree(stats);
	return error;
}

static long device_ioctl(struct file *file, unsigned int request, unsigned long argument)
{
	struct sampdrv_collection *collection = collection_of(file);
	void __user *user = (void __user *)argument;

	if (request == SAMPDRV_INFO)
		return get_info(file->private_data, user);
	if (request == SAMPDRV_CONFIGURE)
		return configure(file->private_data, user);
	if (!collection)
		return _IOC_TYPE(request) == SAMPDRV_IOCTL_TYPE ? -ENXIO : -ENOTTY;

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

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct sampdrv_collection *collection = collection_of(file);
	unsigned long ring_number = vma->vm_pgoff >> (SAMPDRV_RING_SHIFT - PAGE_SHIFT);
	unsigned long number = ring_number / SAMPDRV_RING_KINDS;
	unsigned int kind = ring_number % SAMPDRV_RING_KINDS;
	const struct sampdrv_ring *ring;
	struct sampdrv_cpu *cpu;

	if (!collection || number >= nr_cpu_ids)
		return -ENXIO;
	cpu = sampdrv_collection_cpu(collection, array_index_nospec(number, nr_cpu_ids));
	ring = cpu ? sampdrv_cpu_ring(cpu, kind) : NULL;
	if (!ring)
		return -ENXIO;
	if (vma->vm_pgoff == SAMPDRV_RING_TAIL(number, kind) >> PAGE_SHIFT)
		return sampdrv_ring_map_tail(ring, vma);
	if (vma->vm_pgoff == SAMPDRV_RING_DATA(number, kind) >> PAGE_SHIFT)
		return sampdrv_ring_map_data(ring, vma);
	return -EINVAL;
}

static bool wants_draining(const struct sampdrv_cpu *cpu)
{
	unsigned int kind;

	for (kind = 0; kind < SAMPDRV_RING_KINDS; kind++) {
		const struct sampdrv_ring *ring = sampdrv_cpu_ring(cpu, kind);

		if (ring && sampdrv_ring_wants_draining(ring))
			return true;
	}
	return false;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct sampdrv_collection *collection = collection_of(file);
	struct sampdrv_cpu *cpu;
	unsigned int number;
	__poll_t events = 0;

	if (!collection)
		return EPOLLERR;
	poll_wait(file, &collection->readers, table);
	if (READ_ONCE(collection->state) == SAMPDRV_STATE_ENDED)
		events |= EPOLLHUP;
	for_each_possible_cpu(number) {
		cpu = sampdrv_collection_cpu(collection, number);
		if (cpu && wants_draining(cpu))
			return events | EPOLLIN | EPOLLRDNORM;
	}
	return events;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

/* As with perf_event_open(), the capability is the gate, so that it works without being root. */
static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = SAMPDRV_NAME,
	.fops = &device_operations,
	.mode = 0660,
};

int sampdrv_device_register(void)
{
	return misc_register(&device);
}

void sampdrv_device_unregister(void)
{
	misc_deregister(&device);
}
