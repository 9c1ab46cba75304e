/* SPDX-License-Identifier: MIT */
/* The ITT functions that this library implements, by Intel's names without their "__itt_". */
#ifndef ITT_CALLS_H
#define ITT_CALLS_H

/* Returns NULL for one that this library does not have. */
__attribute__((visibility("hidden"))) void *itt_find_call(const char *name);

#endif
