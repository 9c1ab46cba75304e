// SPDX-License-Identifier: GPL-2.0-only
#include "control/call.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/file.h"
#include "result/format.h"

#define MAX_ANSWER_SIZE (64 << 10)
#define PROBE_TIMEOUT SECOND

/* Through the node itself, so that no link in a result can lead to another program's socket. */
static int find_address(int node, struct sockaddr_un *address)
{
	char token[CONTROL_TOKEN_LENGTH + 1] = {};
	AUTO_CLOSE int file = -1;
	struct stat status;

	*address = (struct sockaddr_un){ AF_UNIX };
	snprintf(address->sun_path, sizeof(address->sun_path), "/proc/self/fd/%d", node);
	if (fstat(node, &status))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return S_ISSOCK(status.st_mode) ? 0 : -ECONNREFUSED;
	file = open(address->sun_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file < 0 || read(file, token, CONTROL_TOKEN_LENGTH) < 0)
		return -errno;
	*address = control_abstract_address(token);
	return 0;
}

int control_dial(const char *result, uint64_t timeout)
{
	AUTO_FREE char *path = xasprintf("%s/" CONTROL_NAME, result);
	AUTO_CLOSE int node = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct timeval limit = { .tv_sec = (time_t)(timeout / SECOND) };
	struct sockaddr_un address;
	int status = node < 0 ? -errno : find_address(node, &address);
	AUTO_CLOSE int fd = status ? -1 : socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	if (status)
		return status;
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)) ||
	    connect(fd, (struct sockaddr *)&address, sizeof(address)))
		return -errno;
	return steal_fd(&fd);
}

static bool is_result(const char *path)
{
	AUTO_FREE char *version = xasprintf("%s/" RESULT_VERSION_FILE, path);

	return !access(version, F_OK);
}

/* When its collection began, or 0 if none runs that this user can reach. */
static uint64_t running_since(const char *result)
{
	AUTO_FREE char *path = xasprintf("%s/" CONTROL_NAME, result);
	AUTO_CLOSE int fd = is_result(result) ? control_dial(result, PROBE_TIMEOUT) : -ENOENT;
	struct stat status;

	if ((fd < 0 && fd != -EAGAIN) || lstat(path, &status))
		return 0;
	return clock_nanoseconds(status.st_mtim) + 1;
}

struct error *control_find_running(char **result)
{
	DIR *listing = opendir(".");
	uint64_t latest = 0;

	*result = NULL;
	if (!listing)
		return error_errno(errno, "cannot look for results in the current directory");
	for (const struct dirent *entry; (entry = readdir(listing));) {
		uint64_t since = strcmp(entry->d_name, "..") ? running_since(entry->d_name) : 0;

		if (!since || since < latest ||
		    (*result && since == latest && strverscmp(entry->d_name, *result) < 0))
			continue;
		latest = since;
		free(*result);
		*result = xstrdup(entry->d_name);
	}
	closedir(listing);
	if (*result)
		return NULL;
	return error_remedy(error_new("no collection of yours is running in the current directory"),
			    "give -r the directory that its 'Collection started' line names");
}

static struct error *explain(const char *result, int code)
{
	if ((code == ENOENT || code == ENOTDIR) && !is_result(result))
		return error_remedy(error_new("there is no result at '%s'", result),
				    "give -r the directory that 'Collection started' names");
	if (code == ENOENT)
		return error_remedy(error_new("the collection into '%s' has ended", result),
				    "look at it with -report");
	if (code == EACCES)
		return error_remedy(
			error_new("only its owner and root may control the collection into '%s'",
				  result),
			"run the command as that user, or with sudo");
	if (code == ECONNREFUSED)
		return error_remedy(
			error_new("the collection into '%s' was killed, or runs out of reach",
				  result),
			"-report shows what it saved; if it still runs, give the command on its "
			"machine or in its container");
	if (code == EAGAIN)
		return error_remedy(error_new("the collection into '%s' does not answer", result),
				    "if its runsa is suspended, continue it with fg or kill -CONT");
	if (code == ECONNRESET)
		return error_remedy(error_new("the collection into '%s' ended without an answer",
					      result),
				    "-report shows what it saved");
	return error_errno(code, "cannot reach the collection into '%s'", result);
}

/* Returns 0 or an errno. A refusal can come before the request is read, and then follows a reset. */
static int exchange(int fd, const struct buffer *request, json_t **answer)
{
	AUTO_FREE char *packet = xcalloc(MAX_ANSWER_SIZE, 1);
	ssize_t size;

	send(fd, request->items, request->count, MSG_NOSIGNAL);
	do
		size = recv(fd, packet, MAX_ANSWER_SIZE, 0);
	while (size < 0 && (errno == EINTR || errno == ECONNRESET));
	if (size <= 0)
		return size ? errno : ECONNRESET;
	*answer = json_loadb(packet, size, 0, NULL);
	return json_is_object(*answer) ? 0 : EBADMSG;
}

struct error *control_call(const char *result, const char *command, const char *text,
			   uint64_t timeout, json_t **answer)
{
	CLEANUP(buffer_deinit) struct buffer request = {};
	AUTO_CLOSE int fd = control_dial(result, timeout);
	const char *cause, *remedy;
	int code;

	*answer = NULL;
	buffer_string(&request, command);
	buffer_string(&request, text);
	code = fd < 0 ? -fd : exchange(fd, &request, answer);
	if (code)
		return explain(result, code);
	if (json_unpack(*answer, "{ss ss}", "error", &cause, "remedy", &remedy))
		return NULL;
	return error_remedy(error_new("%s", cause), "%s", remedy);
}
