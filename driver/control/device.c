// SPDX-License-Identifier: GPL-2.0-only
#include "driver/control/device.h"

#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "driver/collection/cpu.h"
#include "driver/control/argument.h"
#include "driver/control/ioctl.h"
#include "driver/control/lifecycle.h"

/* The private data of an open file. Permissions are those of the opener, at the time of opening. */
struct client {
	struct sampdrv_owner owner;
	bool may_take_files;
	struct mutex configuring; /* serialises the threads that try to set `collection` */
	struct sampdrv_collection *collection; /* set once; see collection_of() */
};

/*
 * Returns NULL until the file is configured. Another thread may be configuring it right now, and
 * mmap() cannot take a mutex to wait for that: see the order of locks in collection.h.
 */
static struct sampdrv_collection *collection_of(const struct file *file)
{
	const struct client *client = file->private_data;

	/* Pairs with the release in create_collection(), so the collection is seen complete. */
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
	return sampdrv_collection_ioctl(collection, request, argument);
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
	/*
	 * The wait is registered before the state and the rings are read, and wakers change those
	 * before they wake. So a change is either seen below, or wakes the caller.
	 */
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

/*
 * The group lets users other than root in. They still need CAP_PERFMON, as for perf_event_open().
 */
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
