/* SPDX-License-Identifier: GPL-2.0-only */
/* A user of /dev/sampdrv that knows only uapi/, and holds the driver to it. */
#ifndef STRESS_CLIENT_H
#define STRESS_CLIENT_H

#include <sys/types.h>

#include "machine.h"
#include "uapi/sampdrv.h"

#define CLIENT_RING_KINDS (SAMPDRV_RING_SWITCHES + 1)
#define ALL_FLAGS (2 * SAMPDRV_CONFIG_SWITCH_STACKS - 1)

struct ring {
	const uint64_t *head; /* or NULL, until it is mapped */
	uint64_t *tail;
	uint64_t position; /* the true tail, whatever has been written to the page */
	uint64_t samples;
};

struct client {
	int fd;
	struct sampdrv_config config;
	struct sampdrv_event events[SAMPDRV_MAX_EVENTS];
	struct ring rings[MACHINE_MAX_CPUS][CLIENT_RING_KINDS];
	struct sampdrv_mapping last_file; /* that was listed, or seen being mapped */
	uint64_t table_id; /* the last to be loaded */
	/* Set for an opener that must not see held files or stack bytes, or tasks of others. */
	bool without_files;
	bool confined;
};

struct tally {
	uint64_t taken, stored, lost, filtered;
};

/* Returns whether the device opened. */
bool client_open(struct client *client);

/* Unmaps the rings and closes the device, in either order. */
void client_close(struct client *client);

/* Makes up a valid configuration. */
void client_choose(struct client *client, enum sampdrv_sampler sampler, uint32_t flags);
uint32_t random_flags(void);

/* These make one request or a few, and return 0 or the first errno. */
int client_configure(struct client *client);
int client_aim_at_self(struct client *client);
int client_map_rings(struct client *client);
int client_list(struct client *client, unsigned long request, pid_t thread);
int client_take_file(struct client *client);
int client_load_table(struct client *client);

/* Reads and checks the records in every ring that is mapped. */
void client_drain(struct client *client);

/* Of a collection that is not running: the counts must balance, and agree with the rings. */
struct tally client_audit(struct client *client);

/* Random rows that are sound, for the first @size bytes of a file. Returns their number. */
uint32_t random_rows(struct sampdrv_row *rows, uint32_t capacity, uint64_t size);

#endif
