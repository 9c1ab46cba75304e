/* SPDX-License-Identifier: GPL-2.0-only */
/* What driver/stack/walk.c takes from the kernel's headers, for when it is built into a test. */
#ifndef TESTS_WALK_KERNEL_H
#define TESTS_WALK_KERNEL_H

#include <sys/cdefs.h>

#define noinline __attribute__((__noinline__))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#endif
