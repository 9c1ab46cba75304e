// SPDX-License-Identifier: GPL-2.0-only
/*
 * What other processes send: a remote remote host, a collection and its clients, and sandboxed
 * parsers.
 */
#include <fcntl.h>
#include <ftw.h>

#include "base/scratch.h"
#include "base/text.h"
#include "cli/command.h"
#include "object/identity.h"
#include "remote/install.h"
#include "remote/job.h"
#include "remote/lines.h"
#include "remote/proxy.h"
#include "remote/receive.h"
#include "tests/fuzz/specimen.h"
#include "tests/fuzz/stand_ins.h"

#define INBOX "inbox"
#define HASH "0123456789abcdef0123456789abcdef"
#define LOOSE_BYTES 'L' /* a part that goes between the frames as it is */
#define MOST_FRAMES 48

static const struct address address = { .host = "target" };
static struct cursor answer_text;

static void hear(const char *text)
{
	free(text_printable(text));
}

PRINTF_LIKE(1) static void hear_message(const char *format, ...)
{
	AUTO_FREE char *text = TEXT_FORMATTED(format);

	hear(text);
}

/* The link is already there, as a file. */
STAND_IN(struct error *, connection_open, struct connection *connection, const struct address *to,
	 const char *directory, const char *nonce)
{
	(void)directory, (void)nonce;
	connection->ssh.address = to;
	connection->has_agent = true;
	return NULL;
}

/* Each part is a frame's type and its payload. */
static int open_stream(struct cursor in)
{
	CLEANUP(link_deinit) struct link link = { -1, -1 };

	for (int count = 0; in.left && count < MOST_FRAMES; count++) {
		struct cursor part = fuzz_part(&in);
		uint8_t type = cursor_u8(&part);

		if (type == LOOSE_BYTES)
			buffer_append(&link.queued, part.position, part.left);
		else
			link_send(&link, type, part.position, part.left);
	}
	return fuzz_memory_file(fuzz_over(&link.queued));
}

/*
 * A remote host can make results with names like that of ours, and in them only a result's files.
 */
static int check_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	const char *within = place->level > 1 ? strchr(path + strlen(INBOX "/"), '/') + 1 : "";

	REQUIRE(!place->level || text_starts_with(path, INBOX "/result"));
	REQUIRE(type == FTW_D ? place->level <= 2 :
				S_ISREG(status->st_mode) && (receiver_accepts(within) ||
							     !strcmp(within, RESULT_VERSION_FILE)));
	return 0;
}

static bool take_frames(struct cursor in)
{
	static const struct remote_observer observer = { hear_message, hear_message, hear };
	struct connection connection = { &observer, .signals.fd = -1, .ssh.remarks = -1 };
	struct remote_outcome outcome;
	struct result_directory result;
	struct remote_job job = { &address, .kind = JOB_FETCH, .words = &(struct strings){},
				  .max_spikes = 1, .result = &result };

	REQUIRE(fuzz_ok(result_directory_init(&result, INBOX "/result", "")));
	link_init(&connection.ssh.link, open_stream(in), -1);
	fuzz_ok(remote_job_run(&job, &connection, &outcome));
	ssh_deinit(&connection.ssh);
	buffer_deinit(&connection.unshown[0]);
	buffer_deinit(&connection.unshown[1]);
	result_directory_deinit(&result);
	REQUIRE(!nftw(INBOX, check_entry, 4, FTW_PHYS));
	REQUIRE(fuzz_ok(scratch_remove(INBOX)));
	return outcome.has_arrived;
}

/* ssh's status, what it remarks, and then what the shell says, a part at a time. */
static bool take_login(struct cursor in)
{
	struct bundle_file files[] = { { "runsa" }, { "a library" } };
	struct bundle bundle = { { files, ARRAY_SIZE(files) }, true, "1" };
	CLEANUP(ssh_deinit) struct ssh ssh = { &address, -1, cursor_u8(&in) << 8, { -1, -1 } };
	CLEANUP(install_deinit) struct install install;
	bool is_sound = true;

	ssh.remarks = fuzz_memory_file(fuzz_part(&in));
	install_init(&install, &ssh, &bundle, "it's here", "0");
	while (in.left && is_sound) {
		struct cursor part = fuzz_part(&in);

		buffer_append(&ssh.link.received, part.position, part.left);
		ssh.link.failure = in.left ? NULL : "was closed";
		is_sound = fuzz_ok(install_advance(&install));
	}
	for (const char *remark; (remark = ssh_next_remark(&ssh));)
		REQUIRE(strlen(remark) <= LINE_MAX_LENGTH && !strchr(remark, '\n'));
	REQUIRE(!fuzz_ok(ssh_explain(&ssh)));
	return install.is_done;
}

/* However a remote host's output is cut into frames, the same is shown, and it is only text. */
static bool take_output(struct cursor in)
{
	CLEANUP(buffer_deinit) struct buffer whole = {}, unshown = {};
	CLEANUP(buffer_deinit) struct buffer at_once = {}, in_pieces = {};

	while (in.left) {
		struct cursor part = fuzz_part(&in);

		buffer_append(&whole, part.position, part.left);
		buffer_append(&unshown, part.position, part.left);
		lines_make_printable(&unshown, false, &in_pieces);
	}
	lines_make_printable(&unshown, true, &in_pieces);
	lines_make_printable(&whole, true, &at_once);
	REQUIRE(!unshown.count && at_once.count == in_pieces.count);
	REQUIRE(!at_once.count || !memcmp(at_once.items, in_pieces.items, at_once.count));
	REQUIRE(fuzz_is_printable(&at_once, "\n\t\r"));
	return at_once.count;
}

static void check_answer(struct cursor packet)
{
	json_t *answer = json_loadb((const char *)packet.position, packet.left, 0, NULL);

	REQUIRE(answer);
	json_decref(answer);
}

/* A client's request, which a proxy passes on, and the remote host's answer to it. */
static bool take_request(struct cursor in)
{
	CLEANUP(control_deinit) struct control control = { .listener = -1, .fd = -1 };
	CLEANUP(link_deinit) struct link link = { -1, -1 };

	stand_ins.sent = check_answer;
	vector_push(&control.clients, (struct control_client){ fuzz_memory_file(fuzz_part(&in)) });
	proxy_forward(&control, &link, &address);
	proxy_answer(&control, &in, "-dump001");
	return link.queued.count && !control.clients.count;
}

STAND_IN(struct error *, control_call, const char *result, const char *command, const char *text,
	 uint64_t timeout, json_t **answer)
{
	(void)result, (void)command, (void)text, (void)timeout;
	*answer = json_loadb((const char *)answer_text.position, answer_text.left, 0, NULL);
	return json_is_object(*answer) ? NULL : error_new("that is no answer");
}

/* Which command it is, and the collection's answer, of which only text may reach the user. */
static bool take_answer(struct cursor in)
{
	static char *const commands[][5] = {
		{ "-r=r", "-command=status" },
		{ "-r=r", "-command=status", "-format=json" },
		{ "-r=r", "-command=dump" },
		{ "-r=r", "-command=mark", "some", "text" },
	};
	CLEANUP(options_deinit) struct options options = {};
	CLEANUP(buffer_deinit) struct buffer shown = {};
	FILE *real = stdout;
	bool is_shown;

	REQUIRE(fuzz_ok(options_init(&options, commands[cursor_u8(&in) % ARRAY_SIZE(commands)])));
	answer_text = in;
	stdout = open_memstream((char **)&shown.items, &shown.count);
	is_shown = fuzz_ok(command_run(&options));
	fclose(stdout);
	stdout = real;
	REQUIRE(fuzz_is_printable(&shown, "\n"));
	return is_shown;
}

static const struct show_options views[] = {
	{ SPECIMEN, .report = "summary" },
	{ SPECIMEN, .report = "annotate" },
	{ SPECIMEN, .report = "top-down", .format = "json" },
	{ SPECIMEN, .export_format = "pprof" },
	{ SPECIMEN, .export_format = "html" },
};

/* Which view it is, and the replies of a parser that a file has taken over. */
static bool take_replies(struct cursor in)
{
	const struct show_options *view = &views[cursor_u8(&in) % ARRAY_SIZE(views)];
	struct cursor replies = in;
	struct object_identity identity;

	stand_ins.forged_replies = &replies;
	object_identify(-1, &identity);
	REQUIRE(!strchr(identity.link, '/'));
	REQUIRE(!identity.build_id[strspn(identity.build_id, "0123456789abcdef")]);
	replies = in;
	return specimen_show(*view) && *identity.build_id;
}

static void add_frame(struct buffer *seed, enum frame_type type, struct cursor payload)
{
	fuzz_add_part(seed, type, payload.position, payload.left);
}

static void add_result(struct buffer *seed, const char *suffix)
{
	add_frame(seed, FRAME_RESULT, cursor_over(suffix, strlen(suffix) + 1));
	buffer_append(seed, "\2\5", 2);
	add_frame(seed, FRAME_FILE, FUZZ_LITERAL("segments/00000001\0\3"));
	add_frame(seed, FRAME_DATA, FUZZ_LITERAL("abc"));
	add_frame(seed, FRAME_FILE, FUZZ_LITERAL("files/" HASH "\0\2"));
	add_frame(seed, FRAME_DATA, FUZZ_LITERAL("de"));
}

static void sow_stream(const char *saved)
{
	CLEANUP(strings_deinit) struct strings suffixes = {};
	CLEANUP(buffer_deinit) struct buffer seed = {};

	add_frame(&seed, FRAME_MESSAGE, FUZZ_LITERAL("started\0"));
	add_frame(&seed, FRAME_PROGRESS, FUZZ_LITERAL("1 s\0"));
	add_frame(&seed, FRAME_ERROR_OUTPUT, FUZZ_LITERAL("\033[2J\xe2\x80"));
	add_frame(&seed, FRAME_OUTPUT, FUZZ_LITERAL("out"));
	add_frame(&seed, FRAME_WANT_INPUT, FUZZ_LITERAL(""));
	text_split(saved, " ", &suffixes);
	vector_for_each(suffix, &suffixes)
		add_result(&seed, *suffix);
	add_result(&seed, "");
	add_frame(&seed, FRAME_OUTCOME, FUZZ_LITERAL("\1\0cause\0remedy\0"));
	fuzz_seed(fuzz_over(&seed));
}

static void sow_frames(void)
{
	sow_stream("");
	sow_stream("-spike001 -spike002 -dump001");
	fuzz_words("segments/added- ../ / -dump -spike version", " ");
	fuzz_word(FUZZ_LITERAL(FUZZ_BREAK "L"));
}

static void sow_logins(void)
{
	FUZZ_SEED("\0Welcome\r\n" FUZZ_BREAK "motd\nrunsa-0 shell\nrunsa-0 se" FUZZ_BREAK
		  "nd 0\nrunsa-0 send 1\nrunsa-0 agent\n");
	FUZZ_SEED("\xffPermission denied (publickey).\n" FUZZ_BREAK "runsa-0 system Darwin arm64");
	FUZZ_SEED("\1'sh' is unknown\r\n" FUZZ_BREAK "runsa-0 exposed /tmp\n");
	fuzz_words(
		"unwritable ,noexec ,broken ,_NT,HAS CHANGED,cannot run ssh: ,is not recognized as",
		",");
}

static void sow_output(void)
{
	FUZZ_SEED("a\tb\r" FUZZ_BREAK "\n\xe6\x97" FUZZ_BREAK
		  "\xa5\033\0\xe2\x80\xae\xf0\x9f\x98\x80");
}

static void sow_requests(void)
{
	FUZZ_SEED("dump\0\0" FUZZ_BREAK "dump\0{\"suffix\":\"-dump009\"}");
	FUZZ_SEED("mark\0text\0" FUZZ_BREAK "mark\0{\"message\":\"has a mark\"}");
	fuzz_words("where stop detach", " ");
}

#define STATUS                                                                                   \
	"{\"state\":\"running\",\"pid\":7,\"target\":\"a\",\"elapsed_time\":1.5,\"duration\":9," \
	"\"samples\":{\"taken\":5,\"lost\":1},\"data_bytes\":100,\"ring_buffer\":30,"            \
	"\"trigger\":{\"watching\":[\"a\",\"b\"],\"saved\":2}}"

static void sow_answers(void)
{
	FUZZ_SEED("\0" STATUS);
	FUZZ_SEED("\1" STATUS);
	FUZZ_SEED("\2{\"suffix\":\"-dump001\"}");
	FUZZ_SEED("\3{\"message\":\"has a mark\"}");
	fuzz_words("\\u001b \\u202e \\u007f 1e308 - null [] \"data_limit_bytes\"", " ");
}

static void sow_replies(void)
{
	for (size_t view = 0; view < ARRAY_SIZE(views); view++) {
		CLEANUP(buffer_deinit) struct buffer seed = {};

		buffer_append(&seed, &view, 1);
		stand_ins.true_replies = &seed;
		REQUIRE(specimen_show(views[view]));
		stand_ins.true_replies = NULL;
		fuzz_seed(fuzz_over(&seed));
	}
}

void fuzz_prepare(void)
{
	specimen_write(SPECIMEN);
}

const struct fuzz_parser fuzz_parsers[] = {
	{ 'f', "an agent's frames", take_frames, sow_frames },
	{ 'l', "logins", take_login, sow_logins },
	{ 'o', "an agent's output", take_output, sow_output },
	{ 'q', "commands", take_request, sow_requests },
	{ 'a', "answers to commands", take_answer, sow_answers },
	{ 's', "sandboxes' replies", take_replies, sow_replies },
	{},
};
