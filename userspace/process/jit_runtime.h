/* SPDX-License-Identifier: GPL-2.0-only */
/* The runtimes that generate code, as the files that they map give them away. */
#ifndef PROCESS_JIT_RUNTIME_H
#define PROCESS_JIT_RUNTIME_H

#include <stdbool.h>

/* Where a process has several, the later counts. */
enum jit_runtime {
	JIT_RUNTIME_UNKNOWN,
	JIT_RUNTIME_PYTHON,
	JIT_RUNTIME_NODE,
	JIT_RUNTIME_DOTNET,
	JIT_RUNTIME_JAVA,
};

enum jit_runtime jit_runtime_of(const char *path);

/* Whether the file has code that is no ELF, and that its runtime names as it does generated code. */
bool jit_is_precompiled(const char *path);

/* The path of its generated code's module. */
const char *jit_runtime_label(enum jit_runtime runtime);

/* Why its code has no names, and how to get them. */
const char *jit_runtime_hint(enum jit_runtime runtime);

#endif
