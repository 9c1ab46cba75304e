// SPDX-License-Identifier: GPL-2.0-only
#include "binary/copy.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <zstd.h>

#include "base/channel.h"
#include "base/clock.h"
#include "binary/kernel_code.h"
#include "binary/locate.h"
#include "object/split_search.h"
#include "result/store.h"

#define BLOCK_SIZE (256 << 10)
#define LINES_IN_BLOCK 4096
#define REPORT_INTERVAL SECOND
#define SPLIT_SEARCH_TIME (20 * SECOND) /* other files wait meanwhile */
#define MAX_REMEMBERED 4096
#define MAX_REMEMBERED_PAST_SWEEP 64

struct server {
	int channel;
	const struct result_directory *directory;
	struct map replies; /* for files already copied, by their status */
	uint64_t last_report;
	uint64_t bytes_copied;
	uint32_t last_sweep;
	struct kernel_layout layout;
	struct result_upload upload;
	const char *split_problem; /* why a .dwo or .dwp file could not be added to the upload */
	struct copy_reply reply;
	uint8_t block[BLOCK_SIZE];
	char input[BLOCK_SIZE]; /* for stdio, which would read /proc a kilobyte at a time */
};

static void report(struct server *server)
{
	server->last_report = clock_now();
	server->reply.total_size = server->bytes_copied;
	send(server->channel, &server->reply, sizeof(server->reply), MSG_NOSIGNAL);
}

static void report_if_due(struct server *server)
{
	if (clock_now() - server->last_report > REPORT_INTERVAL)
		report(server);
}

static ssize_t read_block(struct server *server, int file)
{
	report_if_due(server);
	return server->upload.failure ? 0 : read(file, server->block, BLOCK_SIZE);
}

/*
 * These return the problem, or NULL. A sparse file costs its container nothing, whatever its size.
 */
static const char *check_room(struct server *server, uint64_t size)
{
	struct statvfs disk;

	if (size > COPY_MAX_FILE_SIZE)
		return "it is larger than the limit of 2 GiB";
	if (server->bytes_copied + size > COPY_MAX_TOTAL_SIZE)
		return "the files copied before it reached the limit of 8 GiB";
	if (!fstatvfs(server->directory->files, &disk) && disk.f_blocks &&
	    size > disk.f_bavail * disk.f_frsize / 2)
		return "it would take over half of the free space on the result's disk";
	return NULL;
}

static const char *upload_file(struct server *server, int file, const struct stat *before)
{
	const char *problem = check_room(server, before->st_size);
	struct stat after;
	ssize_t size;
	off_t total = 0;

	if (problem)
		return problem;
	while (total <= before->st_size && (size = read_block(server, file))) {
		if (size < 0)
			return "reading it failed";
		if (!total && (size < SELFMAG || memcmp(server->block, ELFMAG, SELFMAG) != 0))
			return "it is not an ELF file";
		server->bytes_copied += size;
		result_upload_append(&server->upload, server->block, size);
		total += size;
	}
	if (!server->upload.failure && (total != before->st_size || fstat(file, &after) ||
					!locate_is_unchanged(before, &after)))
		return "it was rewritten while it was being copied";
	return NULL;
}

static const char *upload_vdso(struct server *server)
{
	struct cursor image = locate_vdso();

	if (!image.left)
		return "runsa has no vDSO of its own to copy";
	result_upload_append(&server->upload, image.position, image.left);
	return NULL;
}

/* Empties @text. */
static bool compress_text(struct server *server, ZSTD_CCtx *compressor, struct buffer *text,
			  ZSTD_EndDirective directive)
{
	ZSTD_inBuffer input = { text->items, text->count, 0 };
	size_t left;

	do {
		ZSTD_outBuffer output = { server->block, sizeof(server->block), 0 };

		left = ZSTD_compressStream2(compressor, &output, &input, directive);
		if (ZSTD_isError(left))
			return false;
		result_upload_append(&server->upload, server->block, output.pos);
	} while (directive == ZSTD_e_end ? left : input.pos < input.size);
	text->count = 0;
	return true;
}

/* Seccomp filters lie among the BPF programs and have no symbols, so the programs need ends. */
static void list_program_ends(struct kernel_listing *listing)
{
	AUTO_FREE struct code_ranges programs = {};
	uint32_t last = 0;

	kernel_code_list_programs(&last, &programs);
	vector_for_each(program, &programs) {
		AUTO_FREE char *line = xasprintf("%" PRIx64 " a end\t[bpf]\n", program->end);

		kernel_listing_add(listing, line, strlen(line));
	}
}

static bool compress_symbols(struct server *server, ZSTD_CCtx *compressor, FILE *symbols,
			     const struct kernel_layout *layout)
{
	CLEANUP(kernel_listing_deinit) struct kernel_listing listing = { layout };
	AUTO_FREE char *line = NULL;
	size_t capacity, count = 0;
	ssize_t size;

	ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, 1);
	while (!server->upload.failure && (size = getline(&line, &capacity, symbols)) > 0) {
		kernel_listing_add(&listing, line, size);
		if (++count % LINES_IN_BLOCK)
			continue;
		report_if_due(server);
		if (!compress_text(server, compressor, &listing.ready, ZSTD_e_continue))
			return false;
	}
	/* Only now, since programs come last in the list, and some may be new. */
	list_program_ends(&listing);
	kernel_listing_finish(&listing);
	return !ferror(symbols) && compress_text(server, compressor, &listing.ready, ZSTD_e_end);
}

static const char *upload_kernel_symbols(struct server *server)
{
	AUTO_FCLOSE FILE *symbols = fopen(KERNEL_SYMBOLS, "re");
	ZSTD_CCtx *compressor = ZSTD_createCCtx();
	bool valid = symbols && compressor &&
		     !setvbuf(symbols, server->input, _IOFBF, sizeof(server->input)) &&
		     compress_symbols(server, compressor, symbols, &server->layout);

	ZSTD_freeCCtx(compressor);
	return valid ? NULL : "/proc/kallsyms cannot be read";
}

/* Commits the upload unless there was a @problem, and returns any. */
static const char *finish_upload(struct server *server, const char *problem,
				 char hash[RESULT_HASH_LENGTH + 1])
{
	if (!problem)
		server->reply.write_failure = result_upload_commit(&server->upload, hash);
	result_upload_deinit(&server->upload);
	if (!server->reply.write_failure)
		return problem;
	*hash = 0;
	return "it could not be written to the result";
}

static const char *store(struct server *server, enum result_module_kind kind, int file,
			 const struct stat *status, char hash[RESULT_HASH_LENGTH + 1])
{
	const char *problem;

	result_upload_init(&server->upload, server->directory);
	if (kind == RESULT_MODULE_FILE)
		problem = upload_file(server, file, status);
	else
		problem = kind == RESULT_MODULE_VDSO ? upload_vdso(server) :
						       upload_kernel_symbols(server);
	return finish_upload(server, problem, hash);
}

static void store_debug_file(struct server *server, int debug)
{
	struct copy_reply *reply = &server->reply;
	const char *problem = NULL;
	struct stat status;

	if (!fstat(debug, &status) && !lseek(debug, 0, SEEK_SET))
		problem = store(server, RESULT_MODULE_FILE, debug, &status, reply->debug_hash);
	if (problem)
		snprintf(reply->debug_note, sizeof(reply->debug_note),
			 "its debug file was found, but %s", problem);
}

static bool upload_split_file(void *context, const char *header, int fd, const struct stat *status)
{
	struct server *server = context;

	result_upload_append(&server->upload, header, strlen(header));
	server->split_problem = upload_file(server, fd, status);
	return !server->split_problem && !server->upload.failure;
}

static void store_split_files(struct server *server, struct object_split_search *search, int root,
			      const char *path)
{
	struct copy_reply *reply = &server->reply;
	const char *problem = NULL;

	result_upload_init(&server->upload, server->directory);
	object_split_search_root(search, root, path, clock_now() + SPLIT_SEARCH_TIME);
	if (search->kept)
		problem = finish_upload(server, server->split_problem, reply->split_hash);
	else
		result_upload_deinit(&server->upload);
	if (problem)
		snprintf(reply->debug_note, sizeof(reply->debug_note),
			 "its split DWARF was found, but %s", problem);
	else if (search->note && search->missing.count)
		snprintf(reply->debug_note, sizeof(reply->debug_note), "%s", search->note);
}

/* @dwarf is the file that would have the skeletons. */
static void store_split_dwarf(struct server *server, int dwarf, int root, const char *path)
{
	CLEANUP(object_split_search_deinit) struct object_split_search search;

	server->reply.parsing = true;
	report(server);
	object_split_search_init(&search, dwarf, upload_split_file, server);
	if (search.missing.count)
		store_split_files(server, &search, root, path);
	server->reply.parsing = false;
}

static void store_debug_files(struct server *server, int file, int root, const char *path)
{
	AUTO_CLOSE int debug = debug_file_find(file, root, path, server->reply.debug_note);

	if (debug >= 0)
		store_debug_file(server, debug);
	if (root >= 0 && !server->reply.write_failure)
		store_split_dwarf(server, *server->reply.debug_hash ? debug : file, root, path);
}

static bool is_stored(const struct server *server, const char *hash)
{
	return !*hash || !faccessat(server->directory->files, hash, F_OK, 0);
}

static void note_sweep(struct server *server, uint32_t sweep)
{
	if (sweep == server->last_sweep)
		return;
	server->last_sweep = sweep;
	if (server->replies.count > MAX_REMEMBERED_PAST_SWEEP)
		map_free_values(&server->replies);
}

static const char *store_file(struct server *server, const struct copy_request *request)
{
	const struct copy_reply *known;
	const char *problem;
	struct stat status;
	AUTO_CLOSE int root = locate_root(request);
	AUTO_CLOSE int file = locate_file(request, &status, &problem);

	if (file < 0)
		return problem;
	known = map_get(&server->replies, locate_key(&status));
	if (known && is_stored(server, known->hash) && is_stored(server, known->debug_hash) &&
	    is_stored(server, known->split_hash)) {
		server->reply = *known;
		return NULL;
	}
	problem = store(server, RESULT_MODULE_FILE, file, &status, server->reply.hash);
	if (problem)
		return problem;
	report(server);
	store_debug_files(server, file, root, debug_file_path_in_root(root, request->path));
	if (server->replies.count < MAX_REMEMBERED)
		free(map_put(&server->replies, locate_key(&status),
			     xmemdup(&server->reply, sizeof(server->reply))));
	return NULL;
}

void copy_serve(int channel, const void *directory)
{
	static struct server server;
	struct copy_request request;

	server.channel = channel;
	server.directory = directory;
	while (channel_receive(channel, &request, sizeof(request), &request.held)) {
		const char *problem;

		server.last_report = clock_now();
		server.reply = (struct copy_reply){};
		server.bytes_copied = request.total_size;
		server.layout = request.layout;
		note_sweep(&server, request.sweep);
		problem = request.kind == RESULT_MODULE_FILE ?
				  store_file(&server, &request) :
				  store(&server, request.kind, -1, NULL, server.reply.hash);
		cleanup_close(&request.held);
		snprintf(server.reply.problem, sizeof(server.reply.problem), "%s", problem ?: "");
		server.reply.done = true;
		report(&server);
	}
}
