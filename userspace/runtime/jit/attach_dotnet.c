// SPDX-License-Identifier: GPL-2.0-only
/* The .NET runtime's diagnostic IPC protocol. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>

#include "runtime/jit/attach.h"

#define MAGIC "DOTNET_IPC_V1"
#define COMMAND_SET_PROCESS 0x04
#define COMMAND_ENABLE_PERF_MAP 0x05
#define COMMAND_DISABLE_PERF_MAP 0x06
#define COMMAND_SET_SERVER 0xff
#define ANSWER_OK 0x00
#define BOTH_FILES 1
#define MAX_ENTRIES 1000000

struct message {
	char magic[sizeof(MAGIC)];
	uint16_t size;
	uint8_t command_set;
	uint8_t command;
	uint16_t reserved;
	uint32_t value; /* a request's argument, if it has one; an answer's status */
};

/* Earlier processes with that pid may have left theirs. */
static int connect_in(const struct jit_process *process, int folder)
{
	AUTO_FREE char *pattern = xasprintf("dotnet-diagnostic-%u-*-socket",
					    process->target.inner_pid);
	AUTO_CLOSE int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd >= 0 ? fdopendir(steal_fd(&fd)) : NULL;
	const struct dirent *entry;
	int channel = -1;

	if (!directory)
		return -1;
	for (size_t i = 0; channel < 0 && i < MAX_ENTRIES && (entry = readdir(directory)); i++) {
		if (!fnmatch(pattern, entry->d_name, 0))
			channel = jit_connect(process, folder, entry->d_name);
	}
	closedir(directory);
	return channel;
}

/* Sets *@is_heard unless it is sure that the runtime does not obey. */
static const char *send_command(struct jit_process *process, uint8_t command, uint16_t size,
				bool *is_heard)
{
	struct message message = { MAGIC, size, COMMAND_SET_PROCESS, command, .value = BOTH_FILES };
	CLEANUP(buffer_deinit) struct buffer answer = {};
	AUTO_CLOSE int channel = -1;

	for (size_t i = 0; channel < 0 && i < process->folders.count; i++)
		channel = connect_in(process,
				     jit_process_folder(process, &process->folders.items[i]));
	*is_heard = channel >= 0;
	if (channel < 0)
		return "it has no diagnostics socket; it needs a writable /tmp, and "
		       "DOTNET_EnableDiagnostics must not be 0";
	if (!jit_exchange(channel, &message, message.size, &answer, sizeof(message)) ||
	    answer.count != sizeof(message))
		return "it did not answer on its diagnostics socket";
	memcpy(&message, answer.items, sizeof(message));
	*is_heard = message.command_set == COMMAND_SET_SERVER && message.command == ANSWER_OK &&
		    !message.value;
	return *is_heard ? NULL : "it refused, as versions before .NET 8 do";
}

const char *jit_dotnet_ask(struct jit_process *process, bool *may_write)
{
	return send_command(process, COMMAND_ENABLE_PERF_MAP, sizeof(struct message), may_write);
}

void jit_dotnet_stop(struct jit_process *process)
{
	bool is_heard;

	send_command(process, COMMAND_DISABLE_PERF_MAP, offsetof(struct message, value), &is_heard);
}
