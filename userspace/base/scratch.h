/* SPDX-License-Identifier: GPL-2.0-only */
/* Creates and removes temporary directories. */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include "base/error.h"

/* Makes a private one in TMPDIR, with @purpose in its name. *@path is to be freed either way. */
MUST_CHECK struct error *scratch_create(const char *purpose, char **path);

/* Removes any directory with all that it holds. It follows no link, and enters no mount. */
MUST_CHECK struct error *scratch_remove(const char *path);

#endif
