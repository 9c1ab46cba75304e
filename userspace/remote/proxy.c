// SPDX-License-Identifier: GPL-2.0-only
#include "remote/proxy.h"

#include "base/clock.h"
#include "control/call.h"

#define WHERE "where" /* a command that only a proxy knows */
#define TIMEOUT (30 * SECOND)

static const char *const endings[] = { "stop", "detach" };

void proxy_forward(struct control *control, struct link *link, const struct address *address)
{
	CLEANUP(buffer_deinit) struct buffer frame = {};
	AUTO_FREE char *host = NULL;
	struct control_request request;

	if (!control_next(control, &request))
		return;
	if (!strcmp(request.command, WHERE)) {
		host = address_ssh_command(address);
		control_answer(control, WHERE, json_pack("{so}", "target", control_text(host)));
		return;
	}
	buffer_string(&frame, request.command);
	buffer_string(&frame, request.text);
	link_send(link, FRAME_COMMAND, frame.items, frame.count);
}

void proxy_answer(struct control *control, struct cursor *payload, const char *dump)
{
	const char *command = cursor_string(payload);
	json_t *answer;

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (!strcmp(command, endings[i]))
			return; /* proxy_answer_last() answers those */
	answer = json_loadb((const char *)payload->position, payload->left, 0, NULL);
	if (json_object_get(answer, "suffix"))
		json_object_set_new(answer, "suffix", control_text(dump));
	if (answer)
		control_answer(control, command, answer);
}

void proxy_answer_last(struct control *control, const struct error *error)
{
	struct control_request request;

	control_withdraw(control);
	do {
		for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
			if (error)
				control_refuse(control, endings[i], error);
			else
				control_answer(
					control, endings[i],
					json_pack("{ss}", "message",
						  "has stopped, and its result has arrived"));
		}
	} while (control_next(control, &request));
}

char *proxy_find_host(const char *result)
{
	json_t *answer;
	struct error *error = control_call(result, WHERE, "", TIMEOUT, &answer);
	const char *text = error ? NULL : json_string_value(json_object_get(answer, "target"));
	char *host = text ? xstrdup(text) : NULL;

	error_destroy(error);
	json_decref(answer);
	return host;
}
