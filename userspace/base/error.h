/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Errors as values. A function that can fail returns NULL or an error, which the caller passes on
 * or frees. An error tells the user what went wrong and what to do about it; only `cli` prints one.
 * Both texts are lower-case phrases without a final stop, and may quote untrusted bytes.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/memory.h"

struct error {
	char *cause;
	char *remedy; /* or NULL */
	int code; /* an errno value, or 0 */
	bool usage; /* the command line was wrong */
};

#define ERROR_MAKER MUST_CHECK NEVER_NULL

ERROR_MAKER PRINTF_LIKE(1) struct error *error_new(const char *format, ...);
ERROR_MAKER PRINTF_LIKE(1) struct error *error_usage(const char *format, ...);

/* Adds the text of @code to the cause, and a remedy for the codes that have a usual one. */
ERROR_MAKER PRINTF_LIKE(2) struct error *error_errno(int code, const char *format, ...);

/* Sets the remedy of @error, which may quote the old one, and returns @error. */
ERROR_MAKER PRINTF_LIKE(2) struct error *error_remedy(struct error *error, const char *format, ...);

static inline struct error *error_with_code(struct error *error, int code)
{
	error->code = code;
	return error;
}

/* Sets the remedy "choose a, b or c" from @names: at least one, and then NULL. */
ERROR_MAKER struct error *error_offer(struct error *error, const char *const *names);

/* Returns @first, or @second if there is no @first. Frees the one not returned. */
MUST_CHECK struct error *error_first(struct error *first, struct error *second);

void error_destroy(struct error *error);

struct buffer;
struct cursor;

/* Appends @error, which may be NULL, to a message for another process. Its code is left out. */
void error_encode(struct buffer *out, const struct error *error);

/* Reads what error_encode() wrote. */
MUST_CHECK struct error *error_decode(struct cursor *in);

#endif
