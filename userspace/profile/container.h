/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Groups the cgroups of a result into containers, and gives each container a label that no other
 * has. Add the cgroups, call profile_containers_settle(), and then look them up.
 */
#ifndef PROFILE_CONTAINER_H
#define PROFILE_CONTAINER_H

#include "base/map.h"
#include "naming/names.h"
#include "result/format.h"

/* A container; a cgroup of an unknown layout; or the host. Texts are interned, and "" if unknown. */
struct profile_container {
	const char *label; /* no other has it */
	struct result_cgroup facts; /* the most that any of its cgroups says */
	const struct profile_containers *all;
	uint32_t index; /* in the list of all */
};

struct profile_containers {
	struct names *names;
	VECTOR(struct profile_container *) list;
	struct profile_container *host;
	struct profile_container *lost; /* for threads whose records were damaged */
	VECTOR(struct profile_cgroup *) cgroups;
	struct map cgroups_by_id;
	struct map by_name; /* one of those that have a name, by the name's hash */
};

/* @names must outlive @containers, which must not move. */
void profile_containers_init(struct profile_containers *containers, struct names *names);
void profile_containers_deinit(struct profile_containers *containers);

/* Cgroups may come in any order, and more than once. */
void profile_containers_add(struct profile_containers *containers,
			    const struct result_cgroup *cgroup);
void profile_containers_settle(struct profile_containers *containers);

/* A cgroup that was never described is the host's. */
NEVER_NULL struct profile_container *profile_containers_find(
	const struct profile_containers *containers, uint64_t cgroup);

/* Whether @text is its label or its name; or starts its id, and is no container's name. */
bool profile_container_matches(const struct profile_container *container, const char *text);

#endif
