// SPDX-License-Identifier: GPL-2.0-only
/* Fetching debug files by build id. The library brings in a web client, so it is loaded on demand. */
#include <dlfcn.h>
#include <errno.h>

#include "object/search.h"

#define LIBRARY "libdebuginfod.so.1"
#define SECONDS_TO_FIRST_BYTES "15" /* the library's own 90 would hold up a report */

static struct {
	bool tried;
	void *handle;
	int (*find)(void *handle, const unsigned char *id, int size, char **path);
	int failure; /* an errno that further requests would only meet again */
} client;

bool object_has_servers(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	return urls && *urls;
}

static bool has_client(void)
{
	void *(*begin)(void);
	void *library;

	if (client.tried)
		return client.handle;
	client.tried = true;
	library = dlopen(LIBRARY, RTLD_NOW);
	if (!library)
		return false;
	begin = dlsym(library, "debuginfod_begin");
	client.find = dlsym(library, "debuginfod_find_debuginfo");
	setenv("DEBUGINFOD_TIMEOUT", SECONDS_TO_FIRST_BYTES, false);
	client.handle = begin && client.find ? begin() : NULL;
	return client.handle;
}

static int fetch(const char *id)
{
	int fd = client.failure ? -client.failure :
				  client.find(client.handle, (const unsigned char *)id, 0, NULL);

	if (fd == -ETIME || fd == -ECONNREFUSED || fd == -EHOSTUNREACH)
		client.failure = -fd;
	return fd;
}

void object_search_servers(struct object_search *search)
{
	int fd;

	if (!object_has_servers() || !object_search_continues(search) || !*search->wanted.build_id)
		return;
	if (!has_client()) {
		search->note = search->note ?:
					      xstrdup("DEBUGINFOD_URLS needs " LIBRARY
						      ", which the package libdebuginfod1 has");
		return;
	}
	fd = fetch(search->wanted.build_id);
	if (fd < 0 && fd != -ENOENT && !search->note)
		search->note = xasprintf("debuginfod failed: %s", strerror(-fd));
	object_search_offer(search, fd, "the one from debuginfod");
}
