// SPDX-License-Identifier: GPL-2.0-only
#include "binary/text_compare.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "base/channel.h"
#include "base/clock.h"
#include "base/file.h"
#include "binary/locate.h"
#include "procfs/maps.h"
#include "procfs/path.h"

#define PAGE 4096
#define BLOCK_SIZE (256 << 10)
#define MAX_SEGMENTS 64

struct comparison {
	const struct copy_request *request;
	uint32_t tid;
	int memory;
	struct proc_maps maps;
	const struct proc_mapping *first; /* of the range, as it is now */
	VECTOR(struct text_match) matches;
};

/* A file whose text may belong in the range. */
struct candidate {
	int file;
	const char *path;
	struct stat status;
	Elf64_Ehdr header;
	Elf64_Phdr segments[MAX_SEGMENTS]; /* the rest are PT_NULL */
};

static bool read_exactly(int fd, void *bytes, size_t size, uint64_t offset)
{
	return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* Whatever the headers say, they only choose which bytes are compared. */
static bool read_headers(const struct comparison *comparison, struct candidate *candidate)
{
	Elf64_Ehdr *header = &candidate->header;

	return candidate->status.st_ino != comparison->first->inode &&
	       read_exactly(candidate->file, header, sizeof(*header), 0) &&
	       !memcmp(header->e_ident, ELFMAG, SELFMAG) &&
	       header->e_ident[EI_CLASS] == ELFCLASS64 &&
	       read_exactly(candidate->file, candidate->segments,
			    MIN(header->e_phnum, MAX_SEGMENTS) * sizeof(Elf64_Phdr),
			    header->e_phoff);
}

static void add_match(struct comparison *comparison, const struct candidate *candidate,
		      uint64_t start, uint64_t end, uint64_t offset)
{
	const struct stat *status = &candidate->status;
	struct text_match match = { {
		.header = { SAMPDRV_RECORD_MAPPING, SAMPDRV_MAPPING_FILE | SAMPDRV_MAPPING_STAMPED,
			    sizeof(match) },
		.start = start,
		.end = end,
		.file_offset = offset,
		.inode = status->st_ino,
		.file_size = status->st_size,
		.modified = clock_nanoseconds(status->st_mtim),
		.changed = clock_nanoseconds(status->st_ctim),
		.device = status->st_dev,
		.path_offset = offsetof(struct text_match, path),
	} };

	snprintf(match.path, sizeof(match.path), "%s", candidate->path);
	if (comparison->matches.count < TEXT_MAX_MATCHES)
		vector_push(&comparison->matches, match);
}

/* Lengthens the last match, if that ends at @start. */
static bool extend_match(struct comparison *comparison, uint64_t start, uint64_t end, uint64_t bias)
{
	size_t count = comparison->matches.count;
	struct sampdrv_mapping *last = count ? &comparison->matches.items[count - 1].mapping : NULL;

	if (!last || last->end != start || last->start - last->file_offset != bias)
		return false;
	last->end = end;
	return true;
}

/* Returns whether any page is equal. Padding is the same everywhere, so it starts no match. */
static bool compare_block(struct comparison *comparison, const struct candidate *candidate,
			  uint64_t start, size_t size, uint64_t bias)
{
	static uint8_t in_memory[BLOCK_SIZE], in_file[BLOCK_SIZE];
	bool has_equal_page = false;

	if (!read_exactly(comparison->memory, in_memory, size, start) ||
	    !read_exactly(candidate->file, in_file, size, start - bias))
		return false;
	for (size_t done = 0, piece; done < size; done += piece) {
		uint64_t address = start + done;

		piece = MIN(PAGE - address % PAGE, size - done);
		if (memcmp(in_memory + done, in_file + done, piece) != 0)
			continue;
		has_equal_page = true;
		if (!extend_match(comparison, address, address + piece, bias) &&
		    memcmp(in_file + done, in_file + done + 1, piece - 1) != 0)
			add_match(comparison, candidate, address, address + piece, address - bias);
	}
	return has_equal_page;
}

/* Compares the range with the file's text, as if its segments' addresses counted from @base. */
static void compare_text(struct comparison *comparison, const struct candidate *candidate,
			 uint64_t base)
{
	for (size_t i = 0; i < MAX_SEGMENTS; i++) {
		const Elf64_Phdr *segment = &candidate->segments[i];
		uint64_t address = base + segment->p_vaddr;
		uint64_t start = MAX(address, comparison->request->start);
		uint64_t end = MIN(address + segment->p_filesz, comparison->request->end);

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		while (start < end) {
			size_t size = MIN(BLOCK_SIZE - start % PAGE, end - start);

			if (!compare_block(comparison, candidate, start, size,
					   address - segment->p_offset))
				break;
			start += size;
		}
	}
}

static uint64_t entry_point(uint32_t tid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/auxv", tid);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	for (Elf64_auxv_t item; read(fd, &item, sizeof(item)) == sizeof(item);) {
		if (item.a_type == AT_ENTRY)
			return item.a_un.a_val;
	}
	return 0;
}

/* This works even if no page of the program's file is mapped any more. */
static void try_program(struct comparison *comparison)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/exe", comparison->tid);
	AUTO_CLOSE int file = open(link, O_RDONLY | O_CLOEXEC);
	char path[PATH_MAX] = "";
	struct candidate program = { file, path };

	if (file >= 0 && readlink(link, path, sizeof(path) - 1) > 0 &&
	    !fstat(file, &program.status) && read_headers(comparison, &program))
		compare_text(comparison, &program,
			     entry_point(comparison->tid) - program.header.e_entry);
}

static int open_mapped_file(const struct comparison *comparison, const struct proc_mapping *mapping,
			    struct stat *status)
{
	struct copy_request request = {
		.identity = { .inode = mapping->inode,
			      .address_space = 1,
			      .device = mapping->device },
		.mapping_date = clock_read(CLOCK_REALTIME),
		.start = mapping->start,
		.end = mapping->end,
		.pid = comparison->tid,
		.tid = comparison->tid,
		.held = -1,
	};
	const char *problem;

	snprintf(request.path, sizeof(request.path), "%.*s", (int)path_name_length(mapping->path),
		 mapping->path);
	return locate_file(&request, status, &problem);
}

/* Segments can share a page of the file, and the gaps between them are mapped like the first. */
static void try_library(struct comparison *comparison, const struct proc_mapping *mapping)
{
	struct candidate library = { .path = mapping->path };
	AUTO_CLOSE int file = open_mapped_file(comparison, mapping, &library.status);

	library.file = file;
	if (file < 0 || !read_headers(comparison, &library))
		return;
	for (size_t i = 0; i < MAX_SEGMENTS && !comparison->matches.count; i++) {
		const Elf64_Phdr *segment = &library.segments[i];

		if (segment->p_type == PT_LOAD)
			compare_text(comparison, &library,
				     mapping->start - mapping->offset + segment->p_offset -
					     segment->p_vaddr);
	}
}

static void try_candidates(struct comparison *comparison)
{
	try_program(comparison);
	for (int step = -1; step <= 1 && !comparison->matches.count; step += 2) {
		const struct proc_mapping *segment =
			proc_maps_segment_beside(&comparison->maps, comparison->first, step);

		if (segment)
			try_library(comparison, segment);
	}
}

/* Returns whether the thread was there to be looked into, from beginning to end. */
static bool compare_in(struct comparison *comparison, uint32_t tid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/mem", tid);
	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
	bool is_mapped;
	char byte;

	comparison->tid = tid;
	comparison->memory = memory;
	comparison->matches.count = 0;
	comparison->maps = memory < 0 ? (struct proc_maps){} : proc_maps_read(tid);
	comparison->first = proc_maps_next(&comparison->maps, comparison->request->start);
	is_mapped = comparison->first && comparison->first->start < comparison->request->end;
	if (is_mapped)
		try_candidates(comparison);
	proc_maps_deinit(&comparison->maps);
	/* Only an address space that is gone reads as empty. */
	return is_mapped && pread(memory, &byte, 1, 0);
}

static void answer(int channel, const struct copy_request *request)
{
	struct comparison comparison = { request };
	struct copy_reply reply = { .done = true };
	AUTO_CLOSE int matches = memfd_create("text-matches", MFD_CLOEXEC);

	reply.hopeless = (compare_in(&comparison, request->pid) ||
			  compare_in(&comparison, request->tid)) &&
			 !file_write_all(matches, comparison.matches.items,
					 comparison.matches.count * sizeof(struct text_match));
	channel_send(channel, &reply, sizeof(reply), reply.hopeless ? matches : -1);
	vector_deinit(&comparison.matches);
}

void text_compare_serve(int channel, const void *directory)
{
	struct copy_request request;

	(void)directory;
	while (channel_receive(channel, &request, sizeof(request), &request.held))
		answer(channel, &request);
}
