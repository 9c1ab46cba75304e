// SPDX-License-Identifier: GPL-2.0-only
#include "process/jit_runtime.h"

#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const struct runtime {
	const char *label;
	const char *files[3]; /* patterns */
	const char *hint;
} runtimes[] = {
	[JIT_RUNTIME_UNKNOWN] = { "[anonymous]",
				  {},
				  "it is generated code, and its program wrote neither "
				  "/tmp/perf-PID.map nor a jitdump" },
	[JIT_RUNTIME_PYTHON] = { "[jit:python]",
				 { "python3.1[2-9]*", "libpython3.1[2-9]*" },
				 "Python wrote no names for it; start it with -X perf, or with "
				 "PYTHONPERFSUPPORT=1" },
	[JIT_RUNTIME_NODE] = { "[jit:node]",
			       { "node", "nodejs", "libnode.so*" },
			       "Node.js wrote no names for it; start it with --perf-basic-prof, or "
			       "with NODE_OPTIONS=--perf-basic-prof" },
	[JIT_RUNTIME_DOTNET] = { "[jit:dotnet]",
				 { "libcoreclr.so", "System.Private.CoreLib.dll" },
				 ".NET wrote no names for it; collect with -jit-attach, or start "
				 "it with DOTNET_PerfMapEnabled=1" },
	[JIT_RUNTIME_JAVA] = { "[jit:java]",
			       { "libjvm.so" },
			       "Java wrote no names for it; collect with -jit-attach, or start it "
			       "with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit and "
			       "collect until it ends; its stacks need -XX:+PreserveFramePointer" },
};

/* This runs for every mapping on the machine, so the first letter is tried first. */
enum jit_runtime jit_runtime_of(const char *path)
{
	const char *name = basename(path);

	for (size_t runtime = 0; runtime < ARRAY_SIZE(runtimes); runtime++) {
		const char *const *files = runtimes[runtime].files;

		for (size_t i = 0; i < ARRAY_SIZE(runtimes->files) && files[i]; i++) {
			if (*name == *files[i] && !fnmatch(files[i], name, 0))
				return runtime;
		}
	}
	return JIT_RUNTIME_UNKNOWN;
}

bool jit_is_precompiled(const char *path)
{
	return text_ends_with(path, ".dll");
}

const char *jit_runtime_label(enum jit_runtime runtime)
{
	return runtimes[runtime].label;
}

const char *jit_runtime_hint(enum jit_runtime runtime)
{
	return runtimes[runtime].hint;
}
