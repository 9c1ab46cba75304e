// SPDX-License-Identifier: GPL-2.0-only
/*
 * forger FAULT: announces a shared buffer that is not what it claims, prints "ready", and keeps at
 * it.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "itt/ring.h"

static const char *fault;

static bool is(const char *name)
{
	return !strcmp(fault, name);
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static void scramble(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = random();
}

/* Sound records without end, each with a name that has no end and a thread of its own. */
static void flood(struct itt_shared *shared)
{
	struct itt_slot *slot = &shared->slots[0];

	shared->common.header.slot_count = 1;
	memset(shared->text, 'x', ITT_TEXT_SIZE);
	for (uint32_t i = 0; i < ITT_RING_RECORDS; i++)
		slot->ring[i] =
			(struct itt_record){ { now() }, now(), ITT_TEXT_SIZE - 1 - i, 0, i + 1 };
	slot->head += UINT64_C(1) << 30;
}

/* Names and pieces of code that lie in pages which it has never touched. */
static void point_at_holes(struct itt_shared *shared)
{
	enum {
		PIECE_SIZE = 256 << 10
	};
	struct itt_slot *slot = &shared->slots[0];

	if (slot->head)
		return;
	for (size_t at = 0; at < ITT_CODE_SIZE; at += PIECE_SIZE)
		((struct itt_code *)(shared->code + at))->size = PIECE_SIZE;
	((struct itt_code *)(shared->code + ITT_CODE_SIZE - PIECE_SIZE))->size = 1;
	for (uint32_t i = 0; i < ITT_TEXT_SIZE / ITT_PAGE; i++)
		slot->ring[i] = (struct itt_record){ { now() }, now(), i * ITT_PAGE, 0, 1 };
	slot->head = ITT_TEXT_SIZE / ITT_PAGE;
	shared->common.header.slot_count = shared->common.header.has_code = 1;
}

static void spoil(struct itt_shared *shared)
{
	struct itt_header *header = &shared->common.header;

	if (is("noise")) {
		scramble(shared->common.table, sizeof(shared->common.table));
		scramble(shared->slots, sizeof(*shared->slots));
		scramble(&header->birth, sizeof(*header) - 2 * sizeof(uint64_t));
	} else if (is("hollow")) {
		header->slot_count = UINT32_MAX;
		for (size_t i = 0; i < ITT_SLOTS; i++)
			shared->slots[i].head += ITT_RING_RECORDS / 2;
	} else if (is("code")) {
		header->has_code = 1;
		*(struct itt_code *)shared->code = (struct itt_code){ 64, UINT32_MAX, 1, 1,
								      UINT64_MAX };
		*(struct itt_code *)(shared->code + 64) = (struct itt_code){ UINT32_MAX - 7 };
	} else if (is("sparse") && !access("go", F_OK)) {
		point_at_holes(shared);
	} else if (is("flood")) {
		flood(shared);
	}
}

int main(int count, char **words)
{
	int fd = memfd_create(ITT_SHARED_NAME, MFD_ALLOW_SEALING);
	off_t size = sizeof(struct itt_shared);
	struct itt_shared *shared;

	fault = count > 1 ? words[1] : "";
	if (is("file"))
		fd = open("/memfd:" ITT_SHARED_NAME, O_RDWR | O_CREAT, 0600);
	if (ftruncate(fd, is("short") ? ITT_PAGE : is("huge") ? (off_t)1 << 50 : size))
		return 1;
	if (!is("unsealed"))
		fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK);
	shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return 1;
	shared->common.header.magic = ITT_MAGIC + is("newer");
	if (is("frozen") && (munmap(shared, size) || fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE)))
		return 1;
	for (int times = is("unsealed") ? 100 : 1; times--;)
		if (mmap(NULL, ITT_PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED)
			return 1;
	puts("ready");
	fflush(stdout);
	for (;; usleep(50000))
		spoil(shared);
}
