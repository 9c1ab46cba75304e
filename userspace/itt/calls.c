// SPDX-License-Identifier: MIT
#include "itt/calls.h"

#include <string.h>

#include "itt/spans.h"

#define MAX_CLOCKS 256

static struct itt_clock clocks[MAX_CLOCKS];
static uint64_t clock_count;

static void read_clock(struct itt_clock *clock)
{
	clock->read(&clock->base, clock->context);
	clock->time = itt_clock();
}

static struct itt_clock *create_clock(itt_clock_reader *read, void *context)
{
	uint64_t number = read ? increase(clock_count, 1) : MAX_CLOCKS;

	if (number >= MAX_CLOCKS)
		return NULL;
	clocks[number].context = context;
	publish(clocks[number].read, read);
	read_clock(&clocks[number]);
	return &clocks[number];
}

static void reset_clocks(void)
{
	for (size_t i = 0; i < MAX_CLOCKS; i++)
		if (peek(clocks[i].read))
			read_clock(&clocks[i]);
}

/* Without a clock, @ticks are from __itt_get_timestamp. Returns 0 for now. */
static uint64_t time_of(const struct itt_clock *clock, uint64_t ticks)
{
	uint64_t frequency = clock ? clock->base.frequency : 0;
	double time;

	if (ticks == ITT_NO_TIMESTAMP || !frequency)
		return ticks == ITT_NO_TIMESTAMP || clock ? 0 : ticks;
	time = (double)clock->time +
	       (double)(int64_t)(ticks - clock->base.ticks) * 1e9 / (double)frequency;
	return time < 1 ? 1 : time < 0x1p63 ? (uint64_t)time : INT64_MAX;
}

static uint32_t name_function(uintptr_t address)
{
	char text[sizeof("func@0x") + 16] = "func@0x", *out = text + strlen(text);

	for (int shift = (63 - __builtin_clzll(address | 1)) & ~3; shift >= 0; shift -= 4)
		*out++ = "0123456789abcdef"[address >> shift & 15];
	return itt_name(text, sizeof(text));
}

static void begin_at(const struct itt_domain *domain, const struct itt_clock *clock, uint64_t ticks,
		     struct itt_id id, struct itt_id parent, const struct itt_string *name)
{
	itt_push(itt_domain_id(domain), itt_string_id(name), time_of(clock, ticks));
}

static void begin_function_at(const struct itt_domain *domain, const struct itt_clock *clock,
			      uint64_t ticks, struct itt_id id, struct itt_id parent,
			      void *function)
{
	itt_push(itt_domain_id(domain), name_function((uintptr_t)function), time_of(clock, ticks));
}

static void begin_function(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
			   void *function)
{
	begin_function_at(domain, NULL, 0, id, parent, function);
}

static void end_at(const struct itt_domain *domain, const struct itt_clock *clock, uint64_t ticks)
{
	itt_pop(time_of(clock, ticks));
}

static void begin_overlapped_at(const struct itt_domain *domain, const struct itt_clock *clock,
				uint64_t ticks, struct itt_id id, struct itt_id parent,
				const struct itt_string *name)
{
	itt_open(itt_key_of(ITT_OVERLAPPED, itt_domain_id(domain), id), itt_string_id(name),
		 time_of(clock, ticks));
}

static void end_overlapped_at(const struct itt_domain *domain, const struct itt_clock *clock,
			      uint64_t ticks, struct itt_id id)
{
	itt_close(itt_key_of(ITT_OVERLAPPED, itt_domain_id(domain), id), time_of(clock, ticks));
}

static void begin_region(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
			 const struct itt_string *name)
{
	itt_open(itt_key_of(ITT_REGION, itt_domain_id(domain), id), itt_string_id(name), 0);
}

static void end_region(const struct itt_domain *domain, struct itt_id id)
{
	itt_close(itt_key_of(ITT_REGION, itt_domain_id(domain), id), 0);
}

static struct itt_key frame_key(const struct itt_domain *domain, const struct itt_id *id)
{
	return itt_key_of(ITT_FRAME, itt_domain_id(domain), id ? *id : (struct itt_id){});
}

/* A frame has its domain's name. Beginning one that is open changes nothing. */
static void begin_frame(const struct itt_domain *domain, const struct itt_id *id)
{
	if (!itt_is_open(frame_key(domain, id)))
		itt_open(frame_key(domain, id), itt_domain_id(domain), 0);
}

static void end_frame(const struct itt_domain *domain, const struct itt_id *id)
{
	itt_close(frame_key(domain, id), 0);
}

static void submit_frame(const struct itt_domain *domain, const struct itt_id *id, uint64_t begin,
			 uint64_t end)
{
	itt_write_record((struct itt_record){ { begin },
					      time_of(NULL, end),
					      itt_domain_id(domain),
					      itt_domain_id(domain),
					      .kind = ITT_FRAME });
}

static void begin_old_frame(const struct itt_domain *domain)
{
	begin_frame(domain, NULL);
}

static void end_old_frame(const struct itt_domain *domain)
{
	end_frame(domain, NULL);
}

static void mark_at(const struct itt_domain *domain, const struct itt_clock *clock, uint64_t ticks,
		    struct itt_id id, const struct itt_string *name)
{
	itt_write_record((struct itt_record){ .end = time_of(clock, ticks),
					      itt_string_id(name),
					      itt_domain_id(domain),
					      .kind = ITT_MARKER });
}

static void mark(const struct itt_domain *domain, struct itt_id id, const struct itt_string *name)
{
	mark_at(domain, NULL, 0, id, name);
}

static int create_event(const char *name, int length)
{
	return (int)itt_name(name, length > 0 ? (size_t)length : SIZE_MAX);
}

static int name_thread_by_length(const char *name, int length)
{
	uint32_t id = create_event(name, length);

	publish(itt_thread()->slot->name, id);
	itt_write_record((struct itt_record){ .name = id, .kind = ITT_THREAD_NAME });
	return 0;
}

static void name_thread(const char *name)
{
	name_thread_by_length(name, 0);
}

static void pause_scoped(int scope)
{
	if (scope & ITT_SCOPE_HOST)
		itt_pause();
}

static void resume_scoped(int scope)
{
	if (scope & ITT_SCOPE_HOST)
		itt_resume();
}

static struct itt_counter *create_typed_counter(const char *name, const char *domain, int type)
{
	return &itt_counter_state_create(itt_name(name, SIZE_MAX), itt_name(domain, SIZE_MAX), type)
			->handle;
}

static struct itt_counter *create_counter(const char *name, const char *domain)
{
	return create_typed_counter(name, domain, ITT_U64);
}

static struct itt_counter *create_counter_in(const struct itt_domain *domain, const char *name,
					     int type)
{
	return create_typed_counter(name, domain ? domain->name : NULL, type);
}

static void tell_value(const struct itt_counter_state *state, double value, uint64_t time)
{
	itt_write_record((struct itt_record){
		{ .value = value }, time, state->name, state->domain, .kind = ITT_COUNTER });
}

static void raise_by(const struct itt_counter *counter, uint64_t step)
{
	struct itt_counter_state *state = itt_counter_state_of(counter);

	tell_value(state, (double)(int64_t)(increase(state->count, step) + step), 0);
}

static void lower_by(const struct itt_counter *counter, uint64_t step)
{
	raise_by(counter, -step);
}

static void raise_one(const struct itt_counter *counter)
{
	raise_by(counter, 1);
}

static void lower_one(const struct itt_counter *counter)
{
	lower_by(counter, 1);
}

static void raise_named_by(const struct itt_domain *domain, const struct itt_string *name,
			   uint64_t step)
{
	raise_by(&itt_counter_state_create(itt_string_id(name), itt_domain_id(domain), ITT_U64)
			  ->handle,
		 step);
}

static void lower_named_by(const struct itt_domain *domain, const struct itt_string *name,
			   uint64_t step)
{
	raise_named_by(domain, name, -step);
}

static void raise_named(const struct itt_domain *domain, const struct itt_string *name)
{
	raise_named_by(domain, name, 1);
}

static void lower_named(const struct itt_domain *domain, const struct itt_string *name)
{
	lower_named_by(domain, name, 1);
}

static int64_t read_whole(const void *value, int type)
{
	if (type == ITT_U32 || type == ITT_S32)
		return type == ITT_U32 ? (int64_t) * (const uint32_t *)value :
					 *(const int32_t *)value;
	if (type == ITT_U16 || type == ITT_S16)
		return type == ITT_U16 ? *(const uint16_t *)value : *(const int16_t *)value;
	return *(const int64_t *)value;
}

static void set_at(const struct itt_counter *counter, const struct itt_clock *clock, uint64_t ticks,
		   const void *value)
{
	struct itt_counter_state *state = itt_counter_state_of(counter);
	uint64_t time = time_of(clock, ticks);
	int type = state->handle.type;
	int64_t whole;

	if (!value || type < ITT_U64 || type > ITT_DOUBLE)
		return;
	if (type >= ITT_FLOAT) {
		tell_value(state,
			   type == ITT_FLOAT ? *(const float *)value : *(const double *)value,
			   time);
		return;
	}
	whole = read_whole(value, type);
	publish(state->count, whole);
	tell_value(state, type == ITT_U64 ? (double)(uint64_t)whole : (double)whole, time);
}

static void set(const struct itt_counter *counter, const void *value)
{
	set_at(counter, NULL, 0, value);
}

static const struct {
	const char *name;
	void *function;
} calls[] = {
	{ "domain_create", itt_domain_create },
	{ "string_handle_create", itt_string_create },
	{ "get_timestamp", itt_clock },
	{ "clock_domain_create", create_clock },
	{ "clock_domain_reset", reset_clocks },
	{ "task_begin", itt_task_begin },
	{ "task_begin_ex", begin_at },
	{ "task_begin_fn", begin_function },
	{ "task_begin_fn_ex", begin_function_at },
	{ "task_end", itt_task_end },
	{ "task_end_ex", end_at },
	{ "task_begin_overlapped", itt_task_begin_overlapped },
	{ "task_begin_overlapped_ex", begin_overlapped_at },
	{ "task_end_overlapped", itt_task_end_overlapped },
	{ "task_end_overlapped_ex", end_overlapped_at },
	{ "region_begin", begin_region },
	{ "region_end", end_region },
	{ "frame_begin_v3", begin_frame },
	{ "frame_end_v3", end_frame },
	{ "frame_submit_v3", submit_frame },
	{ "frame_create", itt_domain_create },
	{ "frame_begin", begin_old_frame },
	{ "frame_end", end_old_frame },
	{ "marker", mark },
	{ "marker_ex", mark_at },
	{ "event_create", create_event },
	{ "event_start", itt_event_start },
	{ "event_end", itt_event_end },
	{ "thread_set_name", name_thread },
	{ "thr_name_set", name_thread_by_length },
	{ "pause", itt_pause },
	{ "pause_scoped", pause_scoped },
	{ "resume", itt_resume },
	{ "resume_scoped", resume_scoped },
	{ "detach", itt_detach },
	{ "counter_create", create_counter },
	{ "counter_create_typed", create_typed_counter },
	{ "counter_create_v3", create_counter_in },
	{ "counter_inc", raise_one },
	{ "counter_inc_delta", raise_by },
	{ "counter_dec", lower_one },
	{ "counter_dec_delta", lower_by },
	{ "counter_inc_v3", raise_named },
	{ "counter_inc_delta_v3", raise_named_by },
	{ "counter_dec_v3", lower_named },
	{ "counter_dec_delta_v3", lower_named_by },
	{ "counter_set_value", set },
	{ "counter_set_value_v3", set },
	{ "counter_set_value_ex", set_at },
};

void *itt_find_call(const char *name)
{
	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		if (!strcmp(name, calls[i].name))
			return calls[i].function;
	return NULL;
}
