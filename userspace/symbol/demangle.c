// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/demangle.h"

/* Keeps out libiberty.h, whose allocators have the names of ours. */
#define LIBIBERTY_H
#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/sandbox.h"

#define OPTIONS (DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE)

/* Back references let a short symbol stand for a name of exponential length. */
#define MAX_NAME_LENGTH (256 << 10)
#define TIME_LIMIT (10 * SECOND)

typedef int demangler(const char *symbol, int options, demangle_callbackref append, void *context);

struct expansion {
	struct buffer name;
	jmp_buf too_long;
};

static void append(const char *piece, size_t length, void *context)
{
	struct expansion *expansion = context;

	if (expansion->name.count + length > MAX_NAME_LENGTH)
		longjmp(expansion->too_long, 1);
	buffer_append(&expansion->name, piece, length);
}

static bool expand(demangler *demangle, const char *symbol, int options,
		   struct expansion *expansion)
{
	expansion->name.count = 0;
	if (setjmp(expansion->too_long))
		return false;
	return demangle(symbol, options, append, expansion) && expansion->name.count;
}

/* The @length bytes of @symbol, demangled, and then any version but the default one. */
static char *spell(const char *symbol, size_t length, const char *version, int rust_options)
{
	AUTO_FREE char *bare = xstrndup(symbol, length);
	struct expansion expansion = {};

	/* Rust goes first, since its older symbols are valid C++ ones too. */
	if (!expand(rust_demangle_callback, bare, rust_options, &expansion) &&
	    !expand(cplus_demangle_v3_callback, bare, OPTIONS, &expansion)) {
		expansion.name.count = 0;
		buffer_append(&expansion.name, bare, length);
	}
	buffer_string(&expansion.name, version[0] && version[1] == '@' ? "" : version);
	return (char *)expansion.name.items;
}

static const char *version_of(const char *symbol)
{
	return strchrnul(symbol + !!*symbol, '@');
}

char *symbol_demangle(const char *symbol)
{
	const char *version = version_of(symbol);

	return spell(symbol, version - symbol, version, OPTIONS);
}

/* These return a shorter length for @symbol, or @length if it does not end so. */
static size_t without_number(const char *symbol, size_t length)
{
	size_t start = length;

	while (start && isdigit((unsigned char)symbol[start - 1]))
		start--;
	return start > 1 && start < length && symbol[start - 1] == '.' ? start - 1 : length;
}

/* Suffixes that stand for other source code, or for other CPUs, stay: "._omp_fn.0", ".avx2". */
static size_t without_suffix(const char *symbol, size_t length)
{
	static const struct {
		const char *text;
		bool has_number;
	} suffixes[] = {
		{ ".constprop", true },
		{ ".isra", true },
		{ ".part", true },
		{ ".lto_priv", true },
		{ ".llvm", true },
		{ ".__uniq", true },
		{ ".specialized", true },
		{ ".__part", true },
		{ ".cold" },
		{ ".localalias" },
		{ ".argelim" },
		{ ".argprom" },
		{ ".cfi" },
	};
	size_t end = without_number(symbol, length);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		size_t size = strlen(suffixes[i].text);

		if (end > size && (end < length || !suffixes[i].has_number) &&
		    !memcmp(symbol + end - size, suffixes[i].text, size))
			return end - size;
	}
	/* A number alone sets apart nested functions, and namesakes in link-time optimization. */
	return memchr(symbol, '.', end) ? length : end;
}

char *symbol_function_name(const char *symbol)
{
	const char *version = version_of(symbol);
	size_t length = version - symbol;

	for (size_t shorter; (shorter = without_suffix(symbol, length)) < length;)
		length = shorter;
	return spell(symbol, length, version, OPTIONS & ~DMGL_VERBOSE);
}

/* The parenthesis that opens the parameters of @function; or its start, if it has none. */
static const char *parameters_of(const char *function)
{
	const char *at = strrchr(function, ')') ?: function;

	for (size_t depth = 0; at > function; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			break;
	}
	return at;
}

bool symbol_function_has_name(const char *function, const char *name)
{
	size_t end = parameters_of(function) - function, length = strlen(name);

	if (!strcmp(function, name))
		return true;
	return length && length <= end && !memcmp(function + end - length, name, length) &&
	       (length == end || strchr(": ", function[end - length - 1]));
}

static void reply_with_name(const void *symbol, struct buffer *reply)
{
	AUTO_FREE char *name = symbol_function_name(symbol);

	buffer_append_text(reply, name);
}

char *symbol_function_name_sandboxed(const char *symbol, unsigned int *allowance)
{
	const struct sandbox_job job = { reply_with_name, symbol, .time_limit = TIME_LIMIT };
	CLEANUP(buffer_deinit) struct buffer reply = {};

	if (!symbol_is_mangled(symbol))
		return symbol_function_name(symbol);
	if (!*allowance)
		return xstrdup(symbol);
	--*allowance;
	if (!sandbox_run(&job, &reply))
		return xstrndup((const char *)reply.items, reply.count);
	*allowance = 0;
	return xstrdup(symbol);
}
