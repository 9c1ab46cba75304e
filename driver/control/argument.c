// SPDX-License-Identifier: GPL-2.0-only
#include "driver/control/argument.h"

#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#define ALL_CONFIG_FLAGS                                                                  \
	(SAMPDRV_CONFIG_TARGETS | SAMPDRV_CONFIG_CGROUPS | SAMPDRV_CONFIG_FILES |         \
	 SAMPDRV_CONFIG_STACKS | SAMPDRV_CONFIG_SWITCHES | SAMPDRV_CONFIG_SWITCH_STACKS | \
	 SAMPDRV_CONFIG_NO_CHILDREN)
#define SWITCH_STACKS_NEED (SAMPDRV_CONFIG_STACKS | SAMPDRV_CONFIG_SWITCHES)
#define ALL_MODES (SAMPDRV_EVENT_USER | SAMPDRV_EVENT_KERNEL)
#define ALL_ENCODING_FLAGS (SAMPDRV_ENCODING_EDGE | SAMPDRV_ENCODING_INVERT)
#define MAX_SELECT 0xfff
#define MAX_PRECISION 3

static int read_sized(void *argument, size_t size, const void __user *user, u32 user_size)
{
	if (user_size < sizeof(u64))
		return -EINVAL;
	if (user_size > PAGE_SIZE)
		return -E2BIG;
	return copy_struct_from_user(argument, size, user, user_size);
}

int sampdrv_argument_read(void *argument, size_t size, const void __user *user)
{
	u32 user_size;
	int error;

	if (get_user(user_size, (const u32 __user *)user))
		return -EFAULT;
	error = read_sized(argument, size, user, user_size);
	/*
	 * The size has now been read twice, and another thread may have changed it in between. Keep
	 * the value that was checked, since sampdrv_argument_write() relies on it.
	 */
	*(u32 *)argument = user_size;
	return error;
}

int sampdrv_argument_write(void __user *user, const void *argument, size_t size)
{
	u32 user_size = *(const u32 *)argument;

	return copy_to_user(user, argument, min_t(size_t, size, user_size)) ? -EFAULT : 0;
}

static bool is_ring_size(u32 size)
{
	return is_power_of_2(size) && size >= SAMPDRV_MIN_RING_SIZE &&
	       size <= SAMPDRV_MAX_RING_SIZE;
}

static bool is_valid_config(const struct sampdrv_config *config)
{
	u32 max_events = config->sampler == SAMPDRV_SAMPLER_TIMER ? 1 : SAMPDRV_MAX_EVENTS;

	if ((config->flags & SAMPDRV_CONFIG_SWITCH_STACKS) && (~config->flags & SWITCH_STACKS_NEED))
		return false;
	return !(config->flags & ~ALL_CONFIG_FLAGS) &&
	       config->table_memory <= SAMPDRV_MAX_TABLE_MEMORY &&
	       config->sampler >= SAMPDRV_SAMPLER_PMU && config->sampler <= SAMPDRV_SAMPLER_TIMER &&
	       config->event_count && config->event_count <= max_events &&
	       is_ring_size(config->sample_ring_size) && is_ring_size(config->sideband_ring_size);
}

static bool is_valid_event(const struct sampdrv_event *event, enum sampdrv_sampler sampler)
{
	unsigned int i;

	if (!event->flags || (event->flags & ~ALL_MODES) || event->precise > MAX_PRECISION ||
	    event->period < SAMPDRV_MIN_PERIOD || event->period > SAMPDRV_MAX_PERIOD ||
	    event->encoding_count > SAMPDRV_MAX_CORE_TYPES)
		return false;
	if (sampler == SAMPDRV_SAMPLER_TIMER && (event->encoding_count || event->precise))
		return false;
	for (i = 0; i < event->encoding_count; i++) {
		if (event->encodings[i].select > MAX_SELECT ||
		    (event->encodings[i].flags & ~ALL_ENCODING_FLAGS))
			return false;
	}
	return true;
}

struct sampdrv_event *sampdrv_argument_check_config(const struct sampdrv_config *config)
{
	const u8 __user *user = u64_to_user_ptr(config->events);
	struct sampdrv_event *events;
	unsigned int i;

	if (!is_valid_config(config))
		return ERR_PTR(-EINVAL);
	events = kcalloc(config->event_count, sizeof(*events), GFP_KERNEL);
	if (!events)
		return ERR_PTR(-ENOMEM);

	for (i = 0; i < config->event_count; i++, user += config->event_size) {
		int error = read_sized(&events[i], sizeof(*events), user, config->event_size);

		if (error || !is_valid_event(&events[i], config->sampler)) {
			kfree(events);
			return ERR_PTR(error ?: -EINVAL);
		}
	}
	return events;
}
