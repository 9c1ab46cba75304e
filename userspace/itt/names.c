// SPDX-License-Identifier: MIT
#include "itt/names.h"

#include <string.h>

#define MAX_NAMES 65536
#define MAX_COUNTERS 4096
#define BUCKETS 16384
#define OVERFLOW_TEXT "[too many names]"
#define OVERFLOW_ID 1

struct name {
	struct itt_string string;
	struct itt_domain domain;
	struct name *next; /* in its bucket */
	struct listed_state *states;
};

struct listed_state {
	struct itt_counter_state state;
	struct listed_state *next;
};

static char text[ITT_TEXT_SIZE];
static uint64_t text_used;
static struct name names[MAX_NAMES];
static uint64_t name_count;
static struct name *buckets[BUCKETS];
static struct listed_state states[MAX_COUNTERS];
static uint64_t state_count;

static struct name overflow = { { OVERFLOW_TEXT, .id = OVERFLOW_ID },
				{ 1, OVERFLOW_TEXT, .id = OVERFLOW_ID } };
static struct itt_counter_state overflow_state = { OVERFLOW_ID };

/* Zeroes are skipped: they may be a name that another thread is about to write, here and there. */
void itt_copy_names(struct itt_shared *shared)
{
	uint64_t end = OVERFLOW_ID + sizeof(OVERFLOW_TEXT) + increase(text_used, 0);

	memcpy(shared->text + OVERFLOW_ID, OVERFLOW_TEXT, sizeof(OVERFLOW_TEXT));
	for (uint64_t i = 0; i < end && i < ITT_TEXT_SIZE; i++)
		if (text[i])
			shared->text[i] = text[i];
}

static struct name *make_name(const char *bytes, size_t length)
{
	uint64_t id = OVERFLOW_ID + sizeof(OVERFLOW_TEXT) + increase(text_used, length + 1);
	uint64_t number = increase(name_count, 1);
	struct itt_shared *shared;

	if (id + length >= ITT_TEXT_SIZE || number >= MAX_NAMES)
		return NULL;
	memcpy(text + id, bytes, length);
	/*
	 * Pairs with the publishing of the shared buffer, after which its maker copies the names
	 * again.
	 */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	shared = peek(itt_process.shared);
	if (shared)
		memcpy(shared->text + id, bytes, length);
	names[number] = (struct name){ { text + id, .id = id }, { 1, text + id, .id = id } };
	return &names[number];
}

static struct name **bucket_of(const char *bytes, size_t length)
{
	uint32_t hash = 2166136261;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (uint8_t)bytes[i]) * 16777619;
	return &buckets[(hash ^ hash >> 16) % BUCKETS];
}

static struct name *intern(const char *bytes, size_t most)
{
	size_t length = strnlen(bytes, most < ITT_MAX_NAME_LENGTH ? most : ITT_MAX_NAME_LENGTH);
	struct name **bucket = bucket_of(bytes, length), *made = NULL;

	do {
		struct name *first = peek(*bucket);

		for (struct name *name = first; name; name = name->next)
			if (!strncmp(name->string.name, bytes, length) &&
			    !name->string.name[length])
				return name;
		made = made ?: make_name(bytes, length);
		if (!made)
			return &overflow;
		made->next = first;
	} while (!replace(*bucket, made->next, made));
	return made;
}

struct itt_domain *itt_domain_create(const char *name)
{
	return name ? &intern(name, SIZE_MAX)->domain : NULL;
}

struct itt_string *itt_string_create(const char *name)
{
	return name ? &intern(name, SIZE_MAX)->string : NULL;
}

uint32_t itt_name(const char *name, size_t length)
{
	return name ? intern(name, length)->string.id : 0;
}

static struct listed_state *make_state(uint32_t name, uint32_t domain, int type)
{
	uint64_t number = increase(state_count, 1);

	if (number >= MAX_COUNTERS)
		return NULL;
	states[number].state = (struct itt_counter_state){
		name, domain, 0, { text + name, NULL, text + domain, NULL, type, (long)number + 1 }
	};
	return &states[number];
}

struct itt_counter_state *itt_counter_state_create(uint32_t name, uint32_t domain, int type)
{
	struct listed_state **list, *made = NULL;

	if (name == OVERFLOW_ID || name >= ITT_TEXT_SIZE || domain >= ITT_TEXT_SIZE)
		return &overflow_state;
	list = &intern(text + name, SIZE_MAX)->states;
	do {
		struct listed_state *first = peek(*list);

		for (struct listed_state *known = first; known; known = known->next)
			if (known->state.domain == domain && known->state.handle.type == type)
				return &known->state;
		made = made ?: make_state(name, domain, type);
		if (!made)
			return &overflow_state;
		made->next = first;
	} while (!replace(*list, made->next, made));
	return &made->state;
}

struct itt_counter_state *itt_counter_state_of(const struct itt_counter *counter)
{
	return counter && counter->id > 0 && counter->id <= MAX_COUNTERS ?
		       &states[counter->id - 1].state :
		       &overflow_state;
}
