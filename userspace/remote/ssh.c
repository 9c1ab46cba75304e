// SPDX-License-Identifier: GPL-2.0-only
#include "remote/ssh.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "remote/lines.h"
#include "remote/pipes.h"

#define SSH_FAILED 255
#define EXIT_NOT_RUN 127
#define REMEMBERED_LINES 32
#define ENDING_TIMEOUT (3 * SECOND)

/* ssh is not made to ignore this signal, and at a password prompt it turns the echo back on. */
#define ENDING_SIGNAL SIGALRM

/*
 * The command is one plain word, which means the same to every login shell. Forwardings and a
 * RemoteCommand are meant for logins, and scp turns them off too.
 */
static _Noreturn void become_ssh(const struct address *address)
{
	const char *words[16] = { "ssh", "-T", "-oClearAllForwardings=yes",
				  "-oRemoteCommand=none" };
	size_t count = 4;

	if (address->port) {
		words[count++] = "-p";
		words[count++] = address->port;
	}
	if (address->user) {
		words[count++] = "-l";
		words[count++] = address->user;
	}
	words[count++] = "--";
	words[count++] = address->host;
	words[count] = "sh";
	execvp(words[0], (char *const *)words);
	dprintf(STDERR_FILENO, "cannot run ssh: %s\n", strerror(errno));
	_exit(EXIT_NOT_RUN);
}

/*
 * They are both ignored and blocked: a wrapper script may unblock them, and ssh may set handlers.
 */
static void ignore_stop_signals(void)
{
	static const int stopping[] = { SIGINT, SIGQUIT, SIGHUP, SIGTERM };
	sigset_t blocked;

	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(stopping); i++) {
		signal(stopping[i], SIG_IGN);
		sigaddset(&blocked, stopping[i]);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

struct error *ssh_init(struct ssh *ssh, const struct address *address)
{
	int ends[STDERR_FILENO + 1], code;

	signal(SIGCHLD, SIG_DFL);
	*ssh = (struct ssh){ .address = address, .pid = pipes_fork(ends, ARRAY_SIZE(ends)) };
	if (!ssh->pid) {
		ignore_stop_signals();
		become_ssh(address);
	}
	code = errno;
	link_init(&ssh->link, ends[STDOUT_FILENO], ends[STDIN_FILENO]);
	ssh->remarks = ends[STDERR_FILENO];
	return ssh->pid < 0 ? error_errno(code, "cannot start ssh") : NULL;
}

static bool reap_soon(struct ssh *ssh)
{
	uint64_t deadline = clock_now() + ENDING_TIMEOUT;

	while (!waitpid(ssh->pid, &ssh->status, WNOHANG)) {
		if (clock_now() > deadline)
			return false;
		clock_sleep(2 * MILLISECOND);
	}
	return true;
}

void ssh_end(struct ssh *ssh, bool gently)
{
	cleanup_close(&ssh->link.out);
	if (ssh->pid > 0 && !(gently && reap_soon(ssh))) {
		kill(ssh->pid, ENDING_SIGNAL);
		if (!reap_soon(ssh) && !kill(ssh->pid, SIGKILL))
			reap_soon(ssh);
	}
	ssh->pid = -1;
}

void ssh_deinit(struct ssh *ssh)
{
	ssh_end(ssh, false);
	link_deinit(&ssh->link);
	cleanup_close(&ssh->remarks);
	buffer_deinit(&ssh->unread);
	strings_deinit(&ssh->last_lines);
}

void ssh_remember(struct ssh *ssh, const char *line)
{
	struct strings *lines = &ssh->last_lines;
	size_t length = strlen(line);

	for (; length && line[length - 1] == '\r'; length--)
		ssh->saw_carriage_return = true;
	if (lines->count == REMEMBERED_LINES) {
		free(lines->items[0]);
		vector_remove(lines, 0);
	}
	vector_push(lines, xstrndup(line, length));
}

static bool read_remarks(struct ssh *ssh)
{
	char bytes[LINE_MAX_LENGTH];
	ssize_t got = ssh->remarks < 0 ? 0 : read(ssh->remarks, bytes, sizeof(bytes));

	if (got > 0)
		buffer_append(&ssh->unread, bytes, got);
	else if (!got)
		cleanup_close(&ssh->remarks);
	return got > 0;
}

const char *ssh_next_remark(struct ssh *ssh)
{
	AUTO_FREE char *line = NULL;

	while (!(line = lines_take(&ssh->unread, false)) && read_remarks(ssh))
		;
	line = line ?: lines_take(&ssh->unread, ssh->remarks < 0);
	if (!line)
		return NULL;
	ssh_remember(ssh, line);
	return ssh->last_lines.items[ssh->last_lines.count - 1];
}

/* The last line that has @words and is not empty, or NULL. */
static const char *said(const struct ssh *ssh, const char *words)
{
	for (size_t i = ssh->last_lines.count; i--;) {
		if (*ssh->last_lines.items[i] && strstr(ssh->last_lines.items[i], words))
			return ssh->last_lines.items[i];
	}
	return NULL;
}

const char *ssh_last_line(const struct ssh *ssh)
{
	return said(ssh, "") ?: "no reason was given";
}

struct error *ssh_refuse_system(const struct ssh *ssh, const char *system)
{
	return error_remedy(error_new("%s runs %s", ssh->address->host, system),
			    "choose a host that runs Linux on x86-64, which is all that runsa "
			    "can profile");
}

/* OpenSSH does not translate its messages. The first that fits counts. */
static const struct {
	const char *words;
	const char *cause; /* followed by the host */
	const char *remedy; /* followed by the command to try */
} failures[] = {
	{ "HAS CHANGED", "the host key has changed for",
	  "ask its administrator why; only if the new key is genuine, remove the old one with "
	  "ssh-keygen -R and accept the new one with" },
	{ "Host key verification failed", "the host key is not known for",
	  "check its fingerprint, and accept it once with" },
	{ "Permission denied (", "the login failed on",
	  "check the user name, and your key or password, with" },
	{ "Too many authentication failures", "the login failed on",
	  "name the right key with IdentityFile and IdentitiesOnly in ~/.ssh/config, and try" },
	{ "Connection refused", "the connection was refused by",
	  "check the port, that sshd runs there, and that a container publishes its port; then try" },
	{ "Could not resolve hostname", "there is no host called",
	  "check the spelling and ~/.ssh/config, and try" },
};

static struct error *explain_own_failure(const struct ssh *ssh, const char *command)
{
	const char *host = ssh->address->host;

	for (size_t i = 0; i < ARRAY_SIZE(failures); i++) {
		if (said(ssh, failures[i].words))
			return error_remedy(error_new("%s %s", failures[i].cause, host), "%s '%s'",
					    failures[i].remedy, command);
	}
	return error_remedy(error_new("ssh could not reach %s: %s", host, ssh_last_line(ssh)),
			    "see what '%s' needs", command);
}

/* Windows says in its own language that it has no sh, but always with that status and ending. */
static bool is_windows(const struct ssh *ssh, int status)
{
	return said(ssh, "is not recognized as") || (status == 1 && ssh->saw_carriage_return &&
						     (said(ssh, "'sh'") || said(ssh, "\"sh\"")));
}

struct error *ssh_explain(const struct ssh *ssh)
{
	AUTO_FREE char *command = address_ssh_command(ssh->address);
	int status = WIFEXITED(ssh->status) ? WEXITSTATUS(ssh->status) : SSH_FAILED;

	if (status == SSH_FAILED)
		return explain_own_failure(ssh, command);
	if (status == EXIT_NOT_RUN && said(ssh, "cannot run ssh: "))
		return error_remedy(error_new("%s", ssh_last_line(ssh)),
				    "install an ssh client (openssh-client), and put it on PATH");
	if (is_windows(ssh, status))
		return ssh_refuse_system(ssh, "Windows");
	return error_remedy(error_new("the login on %s did not run a shell: %s", ssh->address->host,
				      ssh_last_line(ssh)),
			    "use an account for which '%s sh' starts one", command);
}
