// SPDX-License-Identifier: GPL-2.0-only
#include "binary/compile.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <xxhash.h>

#include "base/channel.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/sandbox.h"
#include "binary/locate.h"
#include "result/store.h"
#include "unwind/compile.h"

#define TIME_LIMIT (10 * SECOND)

/* Without the driver, nothing else shows that each new process has the same libraries. */
#define MAX_REMEMBERED 64
#define MAX_REMEMBERED_SIZE (32 << 20)

struct made_table {
	uint64_t key; /* of its file */
	int fd;
	char hash[RESULT_HASH_LENGTH + 1];
};

struct server {
	int channel;
	const struct result_directory *directory;
	VECTOR(struct made_table) made;
	size_t made_size;
	bool parser_failed;
};

/* @context is the file's descriptor, or -1 for the vDSO. */
static void compile(const void *context, struct buffer *reply)
{
	int file = *(const int *)context;
	struct cursor vdso = locate_vdso();
	struct object object;

	if (file >= 0 ? object_init(&object, file) :
			object_init_memory(&object, xmemdup(vdso.position, vdso.left), vdso.left))
		unwind_compile(&object, reply);
}

static void forget_all(struct server *server)
{
	vector_for_each(table, &server->made)
		close(table->fd);
	server->made.count = server->made_size = 0;
}

static const struct made_table *remember(struct server *server, uint64_t key,
					 const struct buffer *bytes)
{
	AUTO_CLOSE int fd = memfd_create("unwind-table", MFD_CLOEXEC);
	XXH128_hash_t hash = XXH3_128bits(bytes->items, bytes->count);
	struct made_table table = { key };

	if (fd < 0 || file_write_all(fd, bytes->items, bytes->count))
		return NULL;
	if (server->made.count == MAX_REMEMBERED || server->made_size > MAX_REMEMBERED_SIZE)
		forget_all(server);
	table.fd = steal_fd(&fd);
	result_name_file(hash, table.hash);
	server->made_size += bytes->count;
	vector_push(&server->made, table);
	return &server->made.items[server->made.count - 1];
}

/* JIT compilers map their code from files too, ever new ones, and those need no sandbox. */
static bool may_be_elf(int file)
{
	char magic[SELFMAG];

	return file < 0 || pread(file, magic, SELFMAG, 0) != SELFMAG ||
	       !memcmp(magic, ELFMAG, SELFMAG);
}

static const struct made_table *make(struct server *server, int file, uint64_t key)
{
	const struct sandbox_job job = { compile, &file, &file, file >= 0, TIME_LIMIT };
	CLEANUP(buffer_deinit) struct buffer bytes = {};

	vector_for_each(table, &server->made) {
		if (table->key == key)
			return table;
	}
	if (may_be_elf(file)) {
		channel_send(server->channel, &(struct copy_reply){ .parsing = true },
			     sizeof(struct copy_reply), -1);
		server->parser_failed = sandbox_run(&job, &bytes);
		if (server->parser_failed)
			return NULL;
	}
	return remember(server, key, &bytes);
}

static const struct made_table *find_table(struct server *server,
					   const struct copy_request *request)
{
	const struct made_table *table;
	struct stat before, after;
	AUTO_CLOSE int file = -1;

	if (request->kind == RESULT_MODULE_VDSO)
		return make(server, -1, 0);
	file = locate_content(server->directory->files, request, &before);
	table = file >= 0 ? make(server, file, locate_key(&before)) : NULL;
	return table && !fstat(file, &after) && locate_is_unchanged(&before, &after) ? table : NULL;
}

void compile_serve(int channel, const void *directory)
{
	struct server server = { channel, directory };
	struct copy_request request;

	while (channel_receive(channel, &request, sizeof(request), &request.held)) {
		const struct made_table *table = find_table(&server, &request);
		struct copy_reply reply = { .done = true, .hopeless = server.parser_failed };

		server.parser_failed = false;
		cleanup_close(&request.held);
		if (table)
			memcpy(reply.hash, table->hash, sizeof(reply.hash));
		channel_send(channel, &reply, sizeof(reply), table ? table->fd : -1);
	}
	forget_all(&server);
	vector_deinit(&server.made);
}
