/* SPDX-License-Identifier: GPL-2.0-only */
/* The administrator's view of the driver: a client of uapi/sampdrv_netlink.h. */
#ifndef SAMPLER_DRIVER_ADMIN_H
#define SAMPLER_DRIVER_ADMIN_H

#include "base/error.h"
#include "base/vector.h"

struct admin_counts {
	uint32_t cpu;
	uint64_t taken;
	uint64_t stored;
	uint64_t lost;
	uint64_t filtered;
	uint64_t throttled;
};

/* A newer driver may give values that the enumerations lack. */
struct admin_collection {
	uint32_t id;
	uint32_t pid;
	uint32_t uid;
	char name[32]; /* any bytes, of the owner's choosing */
	uint32_t sampler; /* enum sampdrv_sampler */
	uint32_t state; /* enum sampdrv_state */
	uint32_t ending; /* enum sampdrv_ending */
	uint32_t event_count;
	uint64_t age; /* nanoseconds */
	VECTOR(struct admin_counts) cpus; /* empty in an event */
};

/* A zeroed list is empty. */
NAMED_VECTOR(admin_collections, struct admin_collection);

enum admin_event_kind {
	ADMIN_STARTED,
	ADMIN_STOPPED,
	ADMIN_THROTTLED,
	ADMIN_MISSED, /* events were dropped here, for want of room; it has no collection */
};

struct admin_event {
	enum admin_event_kind kind;
	struct admin_collection collection;
};

struct admin {
	struct nl_sock *requests;
	struct nl_sock *event; /* NULL until subscribed */
	int family;
	bool has_missed_event;
};

/* Finds the driver. Call admin_deinit() even after an error. */
MUST_CHECK struct error *admin_init(struct admin *admin);
void admin_deinit(struct admin *admin);

/* Appends the collections, oldest first. */
MUST_CHECK struct error *admin_list(struct admin *admin, struct admin_collections *collections);
void admin_collections_deinit(struct admin_collections *collections);

/* Ends a collection. Its owner keeps what was collected. */
MUST_CHECK struct error *admin_stop(struct admin *admin, uint32_t id);

/* Events are queued from now on. Subscribe before listing, and nothing falls between the two. */
MUST_CHECK struct error *admin_subscribe(struct admin *admin);

/* Waits for the next event. Fails if the module is unloaded. */
MUST_CHECK struct error *admin_wait(struct admin *admin, struct admin_event *event);

#endif
