// SPDX-License-Identifier: GPL-2.0-only
#include "base/error.h"

#include <errno.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/text.h"

static struct error *error_create(char *cause)
{
	return xmemdup(&(struct error){ cause }, sizeof(struct error));
}

static const char *usual_remedy(int code)
{
	switch (code) {
	case ENOSPC:
	case EDQUOT:
		return "free some space, or write to another disk";
	case EFBIG:
		return "raise the file size limit (ulimit -f), or write to another disk";
	case EROFS:
		return "write to a filesystem that is not read-only";
	case EACCES:
	case EPERM:
		return "check its permissions, or run as a user who has them";
	case ENOENT:
	case ENOTDIR:
	case EISDIR:
	case ELOOP:
		return "check the path";
	case ENAMETOOLONG:
		return "give a shorter name";
	case EMFILE:
		return "raise the limit on open files (ulimit -n)";
	case ENOMEM:
		return "free some memory, or raise this process's memory limit";
	default:
		return NULL;
	}
}

struct error *error_new(const char *format, ...)
{
	return error_create(TEXT_FORMATTED(format));
}

struct error *error_usage(const char *format, ...)
{
	struct error *error = error_create(TEXT_FORMATTED(format));

	error->usage = true;
	return error;
}

struct error *error_errno(int code, const char *format, ...)
{
	AUTO_FREE char *what = TEXT_FORMATTED(format);
	struct error *error = error_create(xasprintf("%s: %s", what, strerror(code)));
	const char *remedy = usual_remedy(code);

	error->code = code;
	error->remedy = remedy ? xstrdup(remedy) : NULL;
	return error;
}

struct error *error_remedy(struct error *error, const char *format, ...)
{
	char *remedy = TEXT_FORMATTED(format);

	free(error->remedy);
	error->remedy = remedy;
	return error;
}

struct error *error_offer(struct error *error, const char *const *names)
{
	error = error_remedy(error, "choose %s", names[0]);
	for (size_t i = 1; names[i]; i++)
		error = error_remedy(error, "%s%s%s", error->remedy, names[i + 1] ? ", " : " or ",
				     names[i]);
	return error;
}

struct error *error_first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error_destroy(second);
	return first;
}

void error_destroy(struct error *error)
{
	if (!error)
		return;
	free(error->cause);
	free(error->remedy);
	free(error);
}

/* This format also crosses ssh, in the last frame of remote/protocol.h. */
void error_encode(struct buffer *out, const struct error *error)
{
	buffer_varint(out, error && error->usage);
	buffer_string(out, error ? error->cause : NULL);
	buffer_string(out, error ? error->remedy : NULL);
}

struct error *error_decode(struct cursor *in)
{
	bool usage = cursor_varint(in);
	const char *cause = cursor_string(in), *remedy = cursor_string(in);
	struct error *error;

	if (!*cause)
		return NULL;
	error = error_create(xstrdup(cause));
	error->remedy = *remedy ? xstrdup(remedy) : NULL;
	error->usage = usage;
	return error;
}
