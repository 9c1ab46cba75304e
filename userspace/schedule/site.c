// SPDX-License-Identifier: GPL-2.0-only
#include "schedule/site.h"

#include "base/text.h"

#define MAX_SIZE (512 << 20)

static const char *const library_prefixes[] = { "libc.so",  "libc-2.",	 "libc.musl", "libpthread",
						"ld-musl",  "ld-linux",	 "libstdc++", "libc++",
						"librt.so", "libgcc_s.", NULL };

/* The same code in a static program, without leading underscores. */
static const char *const function_prefixes[] = {
	"GI_",	   "libc_",	"pthread_",	  "lll_",	"futex_",	    "gthread_",
	"new_sem", "do_futex_", "syscall_cancel", "syscall_cp", "internal_syscall", "timedwait",
	"std::",   "IO_",	"condvar_",	  NULL
};
static const char *const function_names[] = {
	"syscall",  "read",	     "write",	  "readv",   "writev",		"pread",
	"pread64",  "pwrite",	     "pwrite64",  "recv",    "recvfrom",	"recvmsg",
	"send",	    "sendto",	     "sendmsg",	  "accept",  "accept4",		"connect",
	"poll",	    "ppoll",	     "select",	  "pselect", "epoll_wait",	"epoll_pwait",
	"sleep",    "usleep",	     "nanosleep", "pause",   "clock_nanosleep", "sched_yield",
	"wait",	    "waitpid",	     "wait4",	  "waitid",  "fsync",		"fdatasync",
	"sem_wait", "sem_timedwait", NULL
};

static bool has_prefix(const char *text, const char *const *prefixes)
{
	while (*prefixes && !text_starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

static bool is_library_code(const struct profile_function *function)
{
	const char *name = function->name + strspn(function->name, "_");

	for (const char *const *known = function_names; *known; known++)
		if (!strcmp(name, *known))
			return true;
	return function->module->kind == RESULT_MODULE_VDSO ||
	       has_prefix(function->module->base_name, library_prefixes) ||
	       has_prefix(name, function_prefixes);
}

/*
 * The frame that a wait is charged to: the innermost outside the kernel and the C library. Failing
 * that, it is the library's innermost, or else the kernel function that called the scheduler.
 */
static struct profile_frame find_waiter(struct profile_code *code,
					const struct profile_stack *stack)
{
	size_t fallback = 0;
	bool in_user_mode = false;

	for (size_t i = 0; i < stack->depth; i++) {
		struct profile_frame frame = profile_stack_frame(code, stack, i);

		if (frame.function->module->kind == RESULT_MODULE_KERNEL) {
			if (!in_user_mode && strstr(frame.function->name, "schedule"))
				fallback = MIN(i + 1, stack->depth - 1);
		} else if (!is_library_code(frame.function)) {
			return frame;
		} else if (!in_user_mode) {
			in_user_mode = true;
			fallback = i;
		}
	}
	return profile_stack_frame(code, stack, fallback);
}

static void append_name(struct profile_sites *sites, struct buffer *text, const char *name)
{
	const char *field = map_get_or_put(&sites->spellings, (uintptr_t)name,
					   profile_spell_folded(name));

	if (text->count)
		buffer_append(text, ";", 1);
	if (text->count <= MAX_SIZE)
		buffer_append_text(text, field);
}

static void append_frame(struct profile_sites *sites, struct buffer *text,
			 const struct profile_function *called, const struct profile_source *source)
{
	bool inlined = source && source->caller;

	if (inlined)
		append_frame(sites, text, called, source->caller);
	append_name(sites, text, inlined ? source->function->name : called->name);
}

static const char *fold(struct profile_sites *sites, const struct profile_stack *stack)
{
	CLEANUP(buffer_deinit) struct buffer text = {};

	if (profile_endings[stack->ending].root)
		append_name(sites, &text, profile_endings[stack->ending].root);
	for (size_t i = stack->depth; i--;) {
		struct profile_frame frame = profile_stack_frame(sites->query->code, stack, i);

		profile_query_module(sites->query, frame.function->module)->in_tree = true;
		append_frame(sites, &text, frame.function, frame.source);
	}
	sites->size += 2 * (text.count + 1);
	return names_intern(&sites->query->profile->names, buffer_text(&text));
}

static struct profile_site *create_site(const struct result_frame *frames, size_t depth,
					unsigned int ending)
{
	struct profile_site site = { profile_stack_create(frames, depth, ending, 0) };

	return xmemdup(&site, sizeof(site));
}

static struct profile_site *create_label(struct profile_code *code, const char *name)
{
	struct profile_site *site = create_site(&(struct result_frame){ .module = UINT64_MAX }, 1,
						RESULT_STACK_LEAF_ONLY);

	site->stack->leaf.function = profile_code_label(code, name);
	return site;
}

void profile_sites_init(struct profile_sites *sites, struct profile_query *query)
{
	*sites = (struct profile_sites){ query, create_label(query->code, "[no stack]"),
					 create_label(query->code, "[already waiting]") };
}

static void destroy_site(struct profile_site *site)
{
	profile_stack_destroy(site->stack);
	free(site);
}

void profile_sites_deinit(struct profile_sites *sites)
{
	destroy_site(sites->none);
	destroy_site(sites->earlier);
	vector_for_each(site, &sites->all)
		destroy_site(*site);
	dict_deinit(&sites->all);
	vector_deinit(&sites->frames);
	map_free_values(&sites->spellings);
}

static struct profile_site *make_site(struct profile_sites *sites,
				      const struct profile_stack *stack)
{
	struct profile_site *site = create_site(sites->frames.items, stack->chain_depth,
						stack->ending);

	site->stack->leaf = find_waiter(sites->query->code, site->stack);
	site->text = fold(sites, site->stack);
	sites->size += sizeof(*stack) + 2 * sites->frames.count * sizeof(struct result_frame);
	return site;
}

/* The key is the frames, and then the ending in the shape of one more. */
struct profile_site *profile_sites_find(struct profile_sites *sites,
					const struct profile_stack *stack)
{
	sites->overflowed |= sites->size > MAX_SIZE;
	if (sites->overflowed)
		return sites->none;
	sites->frames.count = 0;
	for (const struct profile_stack *part = stack; sites->frames.count < stack->chain_depth;
	     part = part->callers)
		for (size_t i = 0; i < part->depth; i++)
			vector_push(&sites->frames, part->frames[i]);
	vector_push(&sites->frames, (struct result_frame){ stack->ending });
	return *dict_get(&sites->all, sites->frames.items,
			 sites->frames.count * sizeof(struct result_frame),
			 make_site(sites, stack));
}
