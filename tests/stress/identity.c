// SPDX-License-Identifier: GPL-2.0-only
#include "identity.h"

#include <linux/capability.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress.h"

#define TESTER 1000

static void become_tester(uint64_t capabilities)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[] = { { capabilities, capabilities },
						 { capabilities >> 32, capabilities >> 32 } };

	/* The node's mode is to let every identity through, so that the driver's own checks are tried. */
	expect(!chown("/dev/sampdrv", 0, TESTER));
	expect(!prctl(PR_SET_KEEPCAPS, 1) && !setgid(TESTER) && !setuid(TESTER));
	expect(!syscall(SYS_capset, &header, data) && !prctl(PR_SET_DUMPABLE, 1));
}

static void enter_pid_namespace(void)
{
	pid_t child;

	expect(!unshare(CLONE_NEWPID));
	child = fork();
	if (!child)
		return;
	await_success(child);
	_exit(0);
}

static void stay_root(void)
{
}

static void become_user(void)
{
	become_tester(0);
}

static void become_namespace_root(void)
{
	become_user();
	expect(!unshare(CLONE_NEWUSER) && put_text("0 1000 1", "/proc/self/uid_map") && !getuid());
}

static void become_sidecar(void)
{
	enter_pid_namespace();
	become_tester(1ULL << CAP_PERFMON);
}

const struct identity *identity_assume(const char *name)
{
	static const struct identity identities[] = {
		{ "root", stay_root, true, true, true },
		{ "user", become_user },
		{ "namespace-root", become_namespace_root },
		{ "sidecar", become_sidecar, true, .confined = true },
		{ "privileged-sidecar", enter_pid_namespace, true, true, .confined = true },
	};

	for (size_t i = 0; i < COUNT_OF(identities); i++) {
		if (!strcmp(name, identities[i].name)) {
			identities[i].assume();
			return &identities[i];
		}
	}
	errx(2, "there is no identity '%s'", name);
}
