// SPDX-License-Identifier: GPL-2.0-only
#include "remote/install.h"

#include "base/text.h"
#include "remote/lines.h"
#include "remote/quote.h"

#define MAX_NOISE (1 << 20)
#define ELSEWHERE "give -target-install-dir a directory there "

/*
 * The braces make the shell read all of this before it runs any, and the exit keeps it from ever
 * reading on, into a file. Nothing follows a file until the next answer, since head may read ahead.
 * A file gets its name only when it is whole, so rivals and interruptions do no harm. The variables
 * have names that the environment does not, which the profiled command inherits.
 */
static const char script[] =
	"say() { printf '\\n%s %s\\n' \"$runsa_mark\" \"$*\"; }\n"
	"fail() { say \"$@\"; exit 1; }\n"
	"whole() { [ -f \"$1\" ] && [ $(wc -c <\"$1\") = \"$2\" ]; }\n"
	"need() {\n"
	"	whole \"$runsa_files/$2\" $3 && return\n"
	"	runsa_part=$runsa_files/partial-$runsa_mark\n"
	"	(umask 77 && mkdir -p \"$runsa_files\" && : >\"$runsa_part\") ||\n"
	"		fail unwritable \"$runsa_home\"\n"
	"	say send $1\n"
	"	head -c $3 >\"$runsa_part\" && whole \"$runsa_part\" $3 &&\n"
	"		chmod 700 \"$runsa_part\" && mv -f \"$runsa_part\" \"$runsa_files/$2\" && return\n"
	"	rm -f \"$runsa_part\"\n"
	"	fail unwritable \"$runsa_home\"\n"
	"}\n"
	"say shell\n"
	"runsa_system=$(uname -sm)\n"
	"[ \"$runsa_system\" = 'Linux x86_64' ] || fail system \"$runsa_system\"\n"
	"case $runsa_base in\n"
	"'' | '~' | '~/'*) runsa_parent=$HOME${runsa_base#?} ;;\n"
	"/*) runsa_parent=$runsa_base ;;\n"
	"*) runsa_parent=$PWD/$runsa_base ;;\n"
	"esac\n"
	"runsa_home=${runsa_parent%/}/.runsa\n"
	"[ -z \"$runsa_base\" ] || runsa_home=${runsa_parent%/}/runsa-$(id -u)\n"
	"(umask 77 && mkdir -p \"$runsa_home\") || fail unwritable \"$runsa_home\"\n"
	"case $(ls -ldL \"$runsa_parent/\") in\n"
	"d???????w[-x]*) fail exposed \"$runsa_parent\" ;;\n"
	"esac\n"
	"case $(ls -ld \"$runsa_home\") in\n"
	"[!d]* | d????w* | d???????w*) fail exposed \"$runsa_home\" ;;\n"
	"esac\n"
	"[ -O \"$runsa_home\" ] || fail exposed \"$runsa_home\"\n"
	"runsa_files=$runsa_home/$runsa_name\n";

/* The loader is told of the libraries by an argument, so that no LD_ variable is passed on. */
static const char with_loader[] = "set -- \"$runsa_files/" BUNDLE_LOADER
				  "\" --inhibit-cache --library-path '$ORIGIN'\n";

static const char ending[] = "set -- \"$@\" \"$runsa_files/" BUNDLE_PROGRAM "\"\n"
			     "\"$@\" -version </dev/null >/dev/null\n"
			     "case $? in\n"
			     "0) say agent; exec \"$@\" -" AGENT_OPTION " \"$runsa_home\" ;;\n"
			     "126) fail noexec \"$runsa_home\" ;;\n"
			     "esac\n"
			     "fail broken \"$runsa_files\"\n"
			     "}\n";

static const struct {
	const char *answer;
	const char *problem; /* follows the directory */
	const char *remedy;
} refusals[] = {
	{ "unwritable ", "cannot be written", ELSEWHERE "that you can write to, with 20 MB free" },
	{ "exposed ", "could be changed by other users, or is a link",
	  ELSEWHERE "that only you can write to" },
	{ "noexec ", "does not let programs run, as when it is mounted noexec",
	  ELSEWHERE "on another filesystem" },
	{ "broken ", "holds a runsa that does not start", "remove that directory, and try again" },
};

void install_init(struct install *install, struct ssh *ssh, const struct bundle *bundle,
		  const char *directory, const char *nonce)
{
	AUTO_FREE char *base = quote_for_shell(directory ?: "");
	AUTO_FREE char *version = quote_for_shell(bundle->name);
	struct buffer *queued = &ssh->link.queued;

	*install = (struct install){ ssh, bundle, xasprintf("runsa-%s", nonce) };
	text_append(queued, "{\nrunsa_mark=%s\nrunsa_base=%s\nrunsa_name=%s\n%s", install->mark,
		    base, version, script);
	for (size_t i = 0; i < bundle->files.count; i++) {
		AUTO_FREE char *name = quote_for_shell(bundle->files.items[i].name);

		text_append(queued, "need %zu %s %zu\n", i, name,
			    bundle->files.items[i].content.count);
	}
	text_append(queued, "%s%s", bundle->has_loader ? with_loader : "", ending);
}

void install_deinit(struct install *install)
{
	free(install->mark);
}

static struct error *refuse_system(const struct install *install, const char *system)
{
	bool is_windows = strstr(system, "_NT") || strstr(system, "Windows");

	return ssh_refuse_system(install->ssh, is_windows ? "Windows" :
					       *system	  ? system :
							    "a system without uname");
}

static bool send_file(struct install *install, const char *number)
{
	const struct buffer *content;
	uint64_t index;

	if (!text_to_number(number, &index) || index < install->next_file ||
	    index >= install->bundle->files.count)
		return false;
	content = &install->bundle->files.items[index].content;
	buffer_append(&install->ssh->link.queued, content->items, content->count);
	install->next_file = index + 1;
	install->is_uploading = true;
	return true;
}

static struct error *take_answer(struct install *install, const char *answer)
{
	const char *host = install->ssh->address->host;

	install->has_shell = true;
	install->is_done = !strcmp(answer, "agent");
	if (install->is_done || !strcmp(answer, "shell") ||
	    (text_starts_with(answer, "send ") && send_file(install, answer + strlen("send "))))
		return NULL;
	if (text_starts_with(answer, "system "))
		return refuse_system(install, answer + strlen("system "));
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		if (text_starts_with(answer, refusals[i].answer))
			return error_remedy(error_new("'%s' on %s %s",
						      answer + strlen(refusals[i].answer), host,
						      refusals[i].problem),
					    "%s", refusals[i].remedy);
	}
	return error_remedy(error_new("the shell on %s answered '%s'", host, answer),
			    "check that sh there is a POSIX shell");
}

static struct error *take_line(struct install *install, const char *line)
{
	size_t length = strlen(install->mark);

	if (text_starts_with(line, install->mark) && line[length] == ' ')
		return take_answer(install, line + length + 1);
	ssh_remember(install->ssh, line);
	return NULL;
}

struct error *install_advance(struct install *install)
{
	struct link *link = &install->ssh->link;
	struct error *error = NULL;

	while (!error && !install->is_done) {
		size_t before = link->received.count;
		AUTO_FREE char *line = lines_take(&link->received, link->failure);

		if (!line)
			break;
		install->noise += before - link->received.count;
		if (install->noise > MAX_NOISE)
			return error_remedy(error_new("the login on %s printed more than 1 MB",
						      install->ssh->address->host),
					    "make its scripts quiet when there is no terminal");
		error = take_line(install, line);
	}
	return error;
}
