// SPDX-License-Identifier: GPL-2.0-only
#include "driver/control/netlink.h"

#include <linux/module.h>
#include <linux/slab.h>

#include "driver/base/compat.h"
#include "driver/collection/cpu.h"

/*
 * A dump drops sampdrv_lock between its messages, and collections come and go meanwhile. So it
 * resumes by id, at the first collection that is not before DUMP_ID. DUMP_STEP is 0 for the
 * collection's own message, and otherwise a CPU's number plus one.
 */
#define DUMP_ID 0
#define DUMP_STEP 1

static struct genl_family family;
static sampdrv_stop_handler *stop_handler __ro_after_init;

/* The family exists only in the initial network namespace. */
static bool is_administrator(const struct sk_buff *request)
{
	return netlink_capable(request, CAP_SYS_ADMIN) &&
	       task_active_pid_ns(current) == &init_pid_ns;
}

static int put_u64(struct sk_buff *message, enum sampdrv_attribute attribute, u64 value)
{
	return nla_put_u64_64bit(message, attribute, value, SAMPDRV_ATTR_PAD);
}

static bool put_collection(struct sk_buff *message, const struct sampdrv_collection *collection)
{
	const struct sampdrv_owner *owner = collection->owner;

	return !(nla_put_u32(message, SAMPDRV_ATTR_PID, pid_nr(owner->process)) ||
		 nla_put_u32(message, SAMPDRV_ATTR_UID, from_kuid(&init_user_ns, owner->user)) ||
		 nla_put_string(message, SAMPDRV_ATTR_NAME, owner->name) ||
		 nla_put_u32(message, SAMPDRV_ATTR_SAMPLER, collection->config.sampler) ||
		 nla_put_u32(message, SAMPDRV_ATTR_STATE, collection->state) ||
		 nla_put_u32(message, SAMPDRV_ATTR_ENDING, collection->ending) ||
		 nla_put_u32(message, SAMPDRV_ATTR_EVENT_COUNT, collection->config.event_count) ||
		 put_u64(message, SAMPDRV_ATTR_AGE, ktime_get_ns() - collection->creation_time));
}

static bool put_stats(struct sk_buff *message, const struct sampdrv_books *stats)
{
	return !(nla_put_u32(message, SAMPDRV_ATTR_CPU, stats->cpu) ||
		 put_u64(message, SAMPDRV_ATTR_TAKEN, stats->taken) ||
		 put_u64(message, SAMPDRV_ATTR_STORED, stats->stored) ||
		 put_u64(message, SAMPDRV_ATTR_LOST, stats->lost) ||
		 put_u64(message, SAMPDRV_ATTR_FILTERED, stats->filtered) ||
		 put_u64(message, SAMPDRV_ATTR_THROTTLED, stats->throttled));
}

/* Completes a message about @collection: with @stats if there are any, or else about itself. */
static bool finish_message(struct sk_buff *message, void *header,
			   const struct sampdrv_collection *collection,
			   const struct sampdrv_books *stats)
{
	if (!header)
		return false;
	if (nla_put_u32(message, SAMPDRV_ATTR_ID, collection->id) ||
	    !(stats ? put_stats(message, stats) : put_collection(message, collection))) {
		genlmsg_cancel(message, header);
		return false;
	}
	genlmsg_end(message, header);
	return true;
}

static bool dump_one(struct sk_buff *message, struct netlink_callback *dump,
		     const struct sampdrv_collection *collection, const struct sampdrv_books *stats)
{
	void *header = genlmsg_put(message, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
				   &family, NLM_F_MULTI,
				   stats ? SAMPDRV_CMD_BOOKS : SAMPDRV_CMD_LIST);

	return finish_message(message, header, collection, stats);
}

/* Returns false when the message is full. */
static bool dump_collection(struct sk_buff *message, struct netlink_callback *dump,
			    const struct sampdrv_collection *collection,
			    struct sampdrv_books *stats)
{
	long *step = &dump->args[DUMP_STEP];

	if (collection->id < dump->args[DUMP_ID])
		return true;
	if (collection->id > dump->args[DUMP_ID])
		*step = 0;
	dump->args[DUMP_ID] = collection->id;

	for (; *step <= nr_cpu_ids; ++*step) {
		if (*step) {
			stats->cpu = *step - 1;
			if (!collection->cpus[stats->cpu])
				continue;
			sampdrv_cpu_read_stats(collection->cpus[stats->cpu], stats);
		}
		if (!dump_one(message, dump, collection, *step ? stats : NULL))
			return false;
	}
	return true;
}

static int begin_list(struct netlink_callback *dump)
{
	return is_administrator(dump->skb) ? 0 : -EPERM;
}

static int list(struct sk_buff *message, struct netlink_callback *dump)
{
	struct sampdrv_books *stats = kzalloc(sizeof(*stats), GFP_KERNEL);
	struct sampdrv_collection *collection;

	if (!stats)
		return -ENOMEM;
	mutex_lock(&sampdrv_lock);
	list_for_each_entry(collection, &sampdrv_collections, link) {
		if (!dump_collection(message, dump, collection, stats))
			break;
	}
	mutex_unlock(&sampdrv_lock);
	kfree(stats);
	return message->len;
}

static int stop(struct sk_buff *request, struct genl_info *info)
{
	if (!is_administrator(request))
		return -EPERM;
	if (!info->attrs[SAMPDRV_ATTR_ID])
		return -EINVAL;
	return stop_handler(nla_get_u32(info->attrs[SAMPDRV_ATTR_ID]));
}

static const struct nla_policy policy[SAMPDRV_ATTR_ID + 1] = {
	[SAMPDRV_ATTR_ID] = { .type = NLA_U32 },
};

static const struct genl_ops operations[] = {
	{ .cmd = SAMPDRV_CMD_LIST, .start = begin_list, .dumpit = list },
	{ .cmd = SAMPDRV_CMD_STOP, .doit = stop },
};

static const struct genl_multicast_group groups[] = {
	{ .name = SAMPDRV_GROUP_NAME, SAMPDRV_ADMINISTRATORS_ONLY },
};

static struct genl_family family __ro_after_init = {
	.name = SAMPDRV_FAMILY_NAME,
	.version = SAMPDRV_FAMILY_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.maxattr = SAMPDRV_ATTR_ID,
	.policy = policy,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = SAMPDRV_GROUP_COUNT,
};

void sampdrv_netlink_announce(const struct sampdrv_collection *collection,
			      enum sampdrv_command command)
{
	struct sk_buff *message;

	if (!SAMPDRV_GROUP_COUNT || !genl_has_listeners(&family, &init_net, 0))
		return;
	message = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!message)
		return;
	if (finish_message(message, genlmsg_put(message, 0, 0, &family, 0, command), collection,
			   NULL))
		genlmsg_multicast(&family, message, 0, 0, GFP_KERNEL);
	else
		nlmsg_free(message);
}

int sampdrv_netlink_register(sampdrv_stop_handler *handler)
{
	stop_handler = handler;
	return genl_register_family(&family);
}

void sampdrv_netlink_unregister(void)
{
	genl_unregister_family(&family);
}
