// SPDX-License-Identifier: GPL-2.0-only
#include "control/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "procfs/namespace.h"

#define MAX_CLIENTS 16
#define USUAL_OVERFLOW_UID 65534

struct sockaddr_un control_abstract_address(const char *token)
{
	struct sockaddr_un address = { AF_UNIX };

	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "runsa-control-%s", token);
	return address;
}

/* The owner may have put anything at the name by now, and root must give away only the socket. */
static void give_socket_to_owner(const struct result_directory *directory)
{
	AUTO_CLOSE int node = openat(directory->root, CONTROL_NAME,
				     O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (directory->owner != (uid_t)-1 && !fstat(node, &status) && S_ISSOCK(status.st_mode) &&
	    status.st_nlink == 1 &&
	    fchownat(node, "", directory->owner, directory->group, AT_EMPTY_PATH))
		return; /* the filesystem has no owners */
}

/* An address is short, so it goes through the directory's descriptor. */
static bool bind_in_directory(const struct control *control)
{
	struct sockaddr_un address = { AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" CONTROL_NAME,
		 control->directory->root);
	if (fchmod(control->listener, 0600) ||
	    bind(control->listener, (struct sockaddr *)&address, sizeof(address)))
		return false;
	give_socket_to_owner(control->directory);
	return true;
}

/* Returns 0 or an errno. */
static int bind_abstract(struct control *control)
{
	unsigned long long random[2];
	char token[CONTROL_TOKEN_LENGTH + 1];
	struct sockaddr_un address;
	AUTO_CLOSE int file = -1;

	if (getrandom(random, sizeof(random), GRND_INSECURE) < 0)
		return errno;
	snprintf(token, sizeof(token), "%016llx%016llx", random[0], random[1]);
	address = control_abstract_address(token);
	if (bind(control->listener, (struct sockaddr *)&address, sizeof(address)))
		return errno;
	control->abstract = true;
	/* Some filesystems leave a plain file where they failed to make a socket. */
	unlinkat(control->directory->root, CONTROL_NAME, 0);
	file = result_directory_create_file(control->directory, control->directory->root,
					    CONTROL_NAME);
	return file < 0 ? errno : -file_write_all(file, token, CONTROL_TOKEN_LENGTH);
}

static int watch(const struct control *control, int fd)
{
	return epoll_ctl(control->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN });
}

/* Returns 0 or an errno. */
static int start_listening(struct control *control)
{
	int code;

	control->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (control->listener < 0)
		return errno;
	code = bind_in_directory(control) ? 0 : bind_abstract(control);
	if (code || listen(control->listener, SOMAXCONN))
		return code ?: errno;
	control->fd = epoll_create1(EPOLL_CLOEXEC);
	return control->fd < 0 || watch(control, control->listener) ? errno : 0;
}

struct error *control_init(struct control *control, const struct result_directory *directory)
{
	int code;

	*control = (struct control){ .directory = directory, .listener = -1, .fd = -1 };
	code = start_listening(control);
	if (!code)
		return NULL;
	control_deinit(control);
	return error_errno(code, "-command cannot reach this collection, for want of a socket");
}

static void drop(struct control *control, size_t index)
{
	struct control_client *client = &control->clients.items[index];

	/* A worker that has just been forked may still share the descriptor. */
	epoll_ctl(control->fd, EPOLL_CTL_DEL, client->fd, NULL);
	close(client->fd);
	free(client->command);
	vector_remove(&control->clients, index);
}

void control_withdraw(struct control *control)
{
	if (control->listener >= 0)
		unlinkat(control->directory->root, CONTROL_NAME, 0);
}

void control_deinit(struct control *control)
{
	control_withdraw(control);
	while (control->clients.count)
		drop(control, 0);
	vector_deinit(&control->clients);
	cleanup_close(&control->listener);
	cleanup_close(&control->fd);
}

json_t *control_text(const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	return json_string(printable);
}

static void send_answer(int fd, const json_t *answer)
{
	AUTO_FREE char *text = json_dumps(answer, JSON_COMPACT);

	if (text)
		send(fd, text, strlen(text), MSG_DONTWAIT | MSG_NOSIGNAL);
}

static json_t *refusal(const char *cause, const char *remedy)
{
	return json_pack("{so so}", "error", control_text(cause), "remedy", control_text(remedy));
}

static void turn_away(int fd, const char *cause, const char *remedy)
{
	json_t *answer = refusal(cause, remedy);

	send_answer(fd, answer);
	json_decref(answer);
}

/*
 * In a user namespace, the host's root looks like any other stranger. But only it and the owner get
 * through to a socket that is private.
 */
static bool is_root_outside(const struct control *control, uid_t user)
{
	struct stat node;

	return !control->abstract && namespace_is_nested(NAMESPACE_USER) &&
	       user == file_read_number("/proc/sys/kernel/overflowuid", USUAL_OVERFLOW_UID) &&
	       !fstatat(control->directory->root, CONTROL_NAME, &node, AT_SYMLINK_NOFOLLOW) &&
	       S_ISSOCK(node.st_mode) && !(node.st_mode & (S_IRWXG | S_IRWXO));
}

static bool may_command(const struct control *control, int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       (!peer.uid || peer.uid == geteuid() || peer.uid == control->directory->owner ||
		is_root_outside(control, peer.uid));
}

/* The client that has been silent for longest gives way. */
static bool make_room(struct control *control)
{
	for (size_t i = 0; control->clients.count == MAX_CLIENTS && i < MAX_CLIENTS; i++)
		if (!control->clients.items[i].command)
			drop(control, i);
	return control->clients.count < MAX_CLIENTS;
}

/* Returns whether anybody was waiting to connect. accept() makes a socket even if nobody is. */
static bool admit(struct control *control)
{
	AUTO_CLOSE int fd = -1;

	if (poll(&(struct pollfd){ control->listener, POLLIN, 0 }, 1, 0) > 0)
		fd = accept4(control->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	if (fd < 0)
		return false;
	if (!may_command(control, fd))
		turn_away(fd, "only its owner and root may control this collection",
			  "run the command as that user, or with sudo");
	else if (!make_room(control) || watch(control, fd))
		turn_away(fd, "too many commands are waiting for this collection", "try again");
	else
		vector_push(&control->clients, (struct control_client){ steal_fd(&fd) });
	return true;
}

/* A client that has given up is not obeyed, and one that has asked has no more to say. */
static bool hear(struct control *control, size_t index, struct control_request *request)
{
	struct control_client *client = &control->clients.items[index];
	struct pollfd source = { client->fd, POLLIN, 0 };
	ssize_t size = 0;

	if (poll(&source, 1, 0) <= 0)
		return false;
	memset(request->packet, 0, sizeof(request->packet));
	if (!client->command && !(source.revents & POLLHUP))
		size = recv(client->fd, request->packet, sizeof(request->packet) - 2, 0);
	if (size <= 0) {
		drop(control, index);
		return false;
	}
	client->command = xstrdup(request->packet);
	request->command = request->packet;
	request->text = request->packet + strlen(request->packet) + 1;
	return true;
}

bool control_next(struct control *control, struct control_request *request)
{
	for (int admitted = 0; admitted < MAX_CLIENTS; admitted++) {
		for (size_t i = control->clients.count; i--;)
			if (hear(control, i, request))
				return true;
		if (!admit(control))
			break;
	}
	return false;
}

void control_answer(struct control *control, const char *command, json_t *answer)
{
	for (size_t i = control->clients.count; i--;) {
		const struct control_client *client = &control->clients.items[i];

		if (!client->command || strcmp(client->command, command) != 0)
			continue;
		send_answer(client->fd, answer);
		drop(control, i);
	}
	json_decref(answer);
}

void control_refuse(struct control *control, const char *command, const struct error *error)
{
	control_answer(control, command, refusal(error->cause, error->remedy ?: "try again"));
}
