// SPDX-License-Identifier: MIT
#include "itt/spans.h"

#define PROBES 64
#define HASH_FACTOR 0x61c88647 /* odd, and short enough to be part of an instruction */
#define HASH_SHIFT 15 /* makes the top of its lower half an offset in the table */

static bool paused; /* a child has these as its parent had */
static bool detached;

static inline uint64_t time_if_awake(struct itt_common *common, uint64_t time)
{
	uint64_t now = itt_now(common);

	return now && time ? time : now;
}

static inline void push(struct itt_slot *slot, uint32_t domain, uint32_t name, uint64_t time)
{
	size_t depth = slot->depth;

	if (likely(depth < ITT_MAX_DEPTH)) {
		struct itt_nested *top = slot->stack + depth;

		top->name = name;
		top->domain = domain;
		publish(top->begin, time);
	}
	publish(slot->depth, depth + 1);
}

OUT_OF_LINE void itt_push(uint32_t domain, uint32_t name, uint64_t time)
{
	struct itt_thread *self = itt_thread();

	push(self->slot, domain, name, time_if_awake(self->common, time));
}

static IN_LINE void write_nested(struct itt_thread *self, size_t depth, uint64_t time,
				 bool abandoned)
{
	struct itt_slot *slot = self->slot;
	const struct itt_nested *top = slot->stack + depth;
	struct itt_record *record = itt_reserve(slot);

	record->begin = top->begin;
	record->end = time;
	record->name = top->name;
	record->domain = top->domain;
	record->tid = self->tid;
	record->place = depth;
	record->kind = ITT_NESTED;
	record->abandoned = abandoned;
	itt_commit(slot);
}

static IN_LINE void pop(struct itt_thread *self, uint64_t time, bool abandoned)
{
	struct itt_slot *slot = self->slot;
	uint32_t depth = slot->depth;

	if (unlikely(!depth--))
		return;
	if (likely(time && depth < ITT_MAX_DEPTH))
		write_nested(self, depth, time, abandoned);
	else if (time)
		increase(self->common->header.lost, 1);
	publish(slot->depth, depth);
}

OUT_OF_LINE void itt_pop(uint64_t time)
{
	struct itt_thread *self = itt_thread();

	pop(self, time_if_awake(self->common, time), false);
}

/* Intel's macros make no call without a domain, so these fast paths do not check for NULL. */
void itt_task_begin(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
		    const struct itt_string *name)
{
	struct itt_slot *slot = itt_self.slot;

	if (itt_is_dormant(itt_self.common) && likely(name))
		push(slot, domain->id, name->id, 0);
	else
		itt_push(domain->id, itt_string_id(name), 0);
}

void itt_task_end(const struct itt_domain *domain)
{
	if (itt_is_dormant(itt_self.common))
		pop(&itt_self, 0, false);
	else
		itt_pop(0);
}

/* Only an id of zeroes gives 0, bar a chance in 2^64, and no overlapped span may have that id. */
static inline uint64_t hash_of(const struct itt_id *id)
{
	return (id->parts[0] * HASH_FACTOR + id->parts[1]) * HASH_FACTOR + id->parts[2];
}

struct itt_key itt_key_of(enum itt_kind kind, uint32_t domain, struct itt_id id)
{
	if (kind != ITT_OVERLAPPED)
		id.parts[0] += (uint64_t)kind << 60 | domain;
	return (struct itt_key){ hash_of(&id), domain, kind };
}

static inline struct itt_entry *entry_at(struct itt_common *common, uint64_t hash, uint32_t probe)
{
	size_t offset = ((uint32_t)hash * HASH_FACTOR >> HASH_SHIFT) +
			probe * sizeof(struct itt_entry);

	offset &= (ITT_TABLE_ENTRIES - 1) * sizeof(struct itt_entry);
	return (struct itt_entry *)((char *)common->table + offset);
}

static inline struct itt_entry *find(struct itt_common *common, struct itt_key key)
{
	for (uint32_t probe = 0; probe < PROBES && key.hash; probe++) {
		struct itt_entry *entry = entry_at(common, key.hash, probe);

		if (peek(entry->key) == key.hash && entry->domain == key.domain && peek(entry->tid))
			return entry;
	}
	return NULL;
}

static inline void fill(struct itt_entry *entry, uint32_t domain, uint32_t name, uint32_t tid)
{
	entry->name = name;
	entry->domain = domain;
	publish(entry->tid, tid);
}

/* Resets the begin and the kind to those of a dormant overlapped span, so opening one is cheap. */
static inline void clear(struct itt_entry *entry)
{
	publish(entry->tid, 0);
	publish(entry->kind, ITT_OVERLAPPED);
	publish(entry->begin, 0);
	publish(entry->key, 0);
}

bool itt_is_open(struct itt_key key)
{
	return find(itt_thread()->common, key);
}

static IN_LINE void open_key(struct itt_key key, uint32_t name, uint64_t time)
{
	struct itt_thread *self = itt_thread();

	time = time_if_awake(self->common, time);
	for (uint32_t probe = 0; probe < PROBES && key.hash; probe++) {
		struct itt_entry *entry = entry_at(self->common, key.hash, probe);

		if (peek(entry->key) || !replace(entry->key, 0, key.hash))
			continue;
		entry->begin = time;
		entry->kind = key.kind;
		fill(entry, key.domain, name, self->tid);
		return;
	}
	if (time && key.hash)
		increase(self->common->header.lost, 1);
}

void itt_open(struct itt_key key, uint32_t name, uint64_t time)
{
	open_key(key, name, time);
}

static IN_LINE void close_entry(struct itt_thread *self, struct itt_entry *entry, uint64_t time)
{
	struct itt_slot *slot = self->slot;
	struct itt_record *record = itt_reserve(slot);

	if (time) {
		record->begin = entry->begin;
		record->end = time;
		record->name = entry->name;
		record->domain = entry->domain;
		record->tid = entry->tid;
		record->place = entry - self->common->table;
		record->kind = entry->kind;
		record->abandoned = false;
		itt_commit(slot);
	}
	clear(entry);
}

static IN_LINE bool close_key(struct itt_key key, uint64_t time)
{
	struct itt_thread *self = itt_thread();
	struct itt_entry *entry = find(self->common, key);

	if (entry)
		close_entry(self, entry, time_if_awake(self->common, time));
	return entry;
}

bool itt_close(struct itt_key key, uint64_t time)
{
	return close_key(key, time);
}

static OUT_OF_LINE void open_overlapped(uint32_t domain, const struct itt_string *name,
					uint64_t hash)
{
	open_key((struct itt_key){ hash, domain }, itt_string_id(name), 0);
}

void itt_task_begin_overlapped(const struct itt_domain *domain, struct itt_id id,
			       struct itt_id parent, const struct itt_string *name)
{
	uint32_t domain_id = domain->id, tid = itt_self.tid;
	struct itt_common *common = itt_self.common;
	uint64_t hash = hash_of(&id);

	if (itt_is_dormant(common) && likely(name)) {
		struct itt_entry *entry = entry_at(common, hash, 0);

		if (likely(replace(entry->key, 0, hash))) {
			fill(entry, domain_id, name->id, tid);
			return;
		}
	}
	open_overlapped(domain_id, name, hash);
}

static OUT_OF_LINE void close_overlapped(const struct itt_domain *domain, uint64_t hash)
{
	close_key((struct itt_key){ hash, domain->id }, 0);
}

void itt_task_end_overlapped(const struct itt_domain *domain, struct itt_id id)
{
	uint64_t hash = hash_of(&id);

	if (itt_is_dormant(itt_self.common)) {
		struct itt_entry *entry = entry_at(itt_self.common, hash, 0);

		if (likely(entry->key == hash && entry->domain == domain->id)) {
			clear(entry);
			return;
		}
	}
	close_overlapped(domain, hash);
}

void itt_write_record(struct itt_record record)
{
	struct itt_thread *self = itt_thread();

	record.end = time_if_awake(self->common, record.end);
	record.tid = self->tid;
	record.place = ITT_TABLE_ENTRIES;
	if (record.kind == ITT_MARKER)
		record.begin = record.end;
	if (!record.end)
		return;
	*itt_reserve(self->slot) = record;
	itt_commit(self->slot);
}

static struct itt_key event_key(int event)
{
	return itt_key_of(ITT_EVENT, 0, (struct itt_id){ { 0, itt_thread()->tid, event } });
}

static void close_endless_event(struct itt_entry *entry)
{
	close_entry(&itt_self, entry, itt_now(itt_self.common) ? entry->begin : 0);
}

int itt_event_start(int event)
{
	struct itt_key key = event_key(event);
	struct itt_entry *earlier = find(itt_self.common, key);

	if (event < 0 || event >= ITT_TEXT_SIZE)
		return -1;
	if (earlier)
		close_endless_event(earlier);
	itt_self.has_events = true;
	itt_open(key, event, 0);
	return 0;
}

int itt_event_end(int event)
{
	itt_close(event_key(event), 0);
	return 0;
}

void itt_abandon_spans(void)
{
	uint64_t now = itt_now(itt_self.common);

	while (itt_self.slot->depth)
		pop(&itt_self, now, true);
	for (size_t i = 0; itt_self.has_events && i < ITT_TABLE_ENTRIES; i++) {
		struct itt_entry *entry = &itt_self.common->table[i];

		if (peek(entry->tid) == itt_self.tid && entry->kind == ITT_EVENT)
			close_endless_event(entry);
	}
}

static struct itt_key pause_key(void)
{
	return itt_key_of(ITT_PAUSE, 0, (struct itt_id){});
}

void itt_inherit_pause(void)
{
	if (peek(paused))
		itt_open(pause_key(), 0, 0);
}

void itt_pause(void)
{
	itt_thread();
	if (replace(paused, false, true))
		itt_open(pause_key(), 0, 0);
}

void itt_resume(void)
{
	struct itt_common *common = itt_thread()->common;

	if (peek(detached))
		return;
	publish(common->header.resumed, itt_clock());
	publish(paused, false);
	while (itt_close(pause_key(), 0))
		continue;
}

void itt_detach(void)
{
	publish(detached, true);
	itt_pause();
}
