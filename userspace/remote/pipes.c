// SPDX-License-Identifier: GPL-2.0-only
#include "remote/pipes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

pid_t pipes_fork(int *ends, size_t count)
{
	int pipes[PIPES_MAX][2], failed = 0, code;
	pid_t pid;

	memset(pipes, -1, sizeof(pipes));
	for (size_t i = 0; i < count && !failed; i++)
		failed = pipe2(pipes[i], O_CLOEXEC);
	pid = failed ? -1 : fork();
	code = errno;
	for (size_t i = 0; i < count; i++) {
		bool writes = pid ? i == STDIN_FILENO : i != STDIN_FILENO;

		ends[i] = pipes[i][writes];
		cleanup_close(&pipes[i][!writes]);
		if (pid)
			fcntl(ends[i], F_SETFL, O_NONBLOCK);
		else if (i <= STDERR_FILENO && dup2(ends[i], (int)i) >= 0)
			cleanup_close(&ends[i]);
	}
	errno = code;
	return pid;
}
