/* SPDX-License-Identifier: MIT */
/*
 * The layout of the buffer that an instrumented process shares with any number of collectors. It is
 * one struct itt_shared, in a memfd that is sealed against shrinking. The process also maps the
 * first page executable, so that collectors see it among its mappings. That mapping is private, or
 * it would be mistaken for generated code. A forked child makes a buffer of its own.
 *
 * The process never waits. Collectors write only their count and the lease, which is the time until
 * which the process should record. Without a lease it is dormant. Each collector keeps its own
 * position in each thread's ring, and can tell from the head how much was overwritten unread.
 *
 * A span is anything with a begin and an end, such as an ITT task. It becomes one record when it
 * ends. Until then it is on its thread's stack if it nests, and otherwise in the common table. The
 * stacks and the table are kept up to date while the process is dormant too.
 *
 * Times are nanoseconds of the process's CLOCK_MONOTONIC. A begin of 0 means that the span began
 * while the process was dormant. A name is the offset of a string in the text, and thread ids are
 * those that the process sees.
 */
#ifndef ITT_RING_H
#define ITT_RING_H

#include <stdint.h>

#define ITT_SHARED_NAME "runsa-itt"
#define ITT_MAGIC UINT64_C(0x31545449534e5552) /* "RUNSITT1"; another layout takes another */
#define ITT_PAGE 4096

#define ITT_SLOTS 1024
#define ITT_RING_RECORDS 16384
#define ITT_MAX_DEPTH 250
#define ITT_TABLE_ENTRIES 4096
#define ITT_TEXT_SIZE (4 << 20)
#define ITT_MAX_NAME_LENGTH 1023
#define ITT_CODE_SIZE (64 << 20)

/* A new buffer starts with this lease, to give a running collection time to notice it. */
#define ITT_FIRST_LEASE UINT64_C(2000000000)

enum itt_kind {
	ITT_OVERLAPPED = 0,
	ITT_NESTED = 1,
	ITT_FRAME = 2,
	ITT_REGION = 3,
	ITT_EVENT = 4, /* one that is never ended has no length */
	ITT_MARKER = 5,
	ITT_COUNTER = 6,
	ITT_PAUSE = 7,
	ITT_THREAD_NAME = 8,
	ITT_KINDS,
};

struct itt_record {
	union {
		uint64_t begin;
		double value; /* of a counter */
	};
	uint64_t end; /* never 0 */
	uint32_t name;
	uint32_t domain;
	uint32_t tid; /* that began it */
	uint16_t place; /* on the stack, or in the table */
	uint8_t kind;
	uint8_t abandoned; /* its thread ended first */
};

/* The names are written before the begin. */
struct itt_nested {
	uint64_t begin;
	uint32_t name;
	uint32_t domain;
};

/*
 * One thread's stack and ring, which another thread may reuse after it has ended. A span leaves the
 * stack only after its record is in the ring.
 */
struct itt_slot {
	uint64_t head; /* counts records; the one at the head may be half written */
	uint32_t depth; /* may be beyond the stack */
	uint32_t tid; /* 0 while it is free */
	uint32_t name; /* the thread's */
	struct itt_nested stack[ITT_MAX_DEPTH] __attribute__((aligned(16)));
	struct itt_record ring[ITT_RING_RECORDS] __attribute__((aligned(ITT_PAGE)));
};

/* An open span that does not nest. The tid is written last, and cleared first. */
struct itt_entry {
	uint64_t key; /* 0 while it is free */
	uint64_t begin;
	uint32_t name;
	uint32_t domain;
	uint32_t tid;
	uint32_t kind;
};

struct itt_line {
	uint32_t end; /* the offset at which the next line's code starts */
	uint32_t line;
};

/* Generated code. Its lines follow, then its name and its source file's, each with a NUL. */
struct itt_code {
	uint32_t size; /* of all that, a multiple of 8; written last */
	uint32_t line_count;
	uint64_t time;
	uint64_t start;
	uint64_t length;
};

struct itt_header {
	uint64_t magic;
	uint64_t lease; /* the process records until then, and sets it to 0 afterwards */
	uint64_t birth;
	uint64_t resumed; /* when the program last asked for that, or 0 */
	uint64_t code_full; /* when code first found no room, or 0 */
	uint32_t collectors; /* the last to leave ends the lease */
	uint32_t slot_count; /* that have been used */
	uint32_t refused_threads; /* that found no slot */
	uint32_t has_code;
	uint64_t lost; /* spans that found no room while there was a lease */
};

/* The part that every thread uses. */
struct itt_common {
	struct itt_header header;
	struct itt_entry table[ITT_TABLE_ENTRIES] __attribute__((aligned(ITT_PAGE)));
};

struct itt_shared {
	struct itt_common common;
	char text[ITT_TEXT_SIZE];
	uint8_t code[ITT_CODE_SIZE]; /* only ever appended to */
	struct itt_slot slots[ITT_SLOTS];
};

#endif
