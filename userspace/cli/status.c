// SPDX-License-Identifier: GPL-2.0-only
#include "cli/status.h"

#include "cli/options/values.h"
#include "cli/status_view.h"
#include "cli/terminal/message.h"
#include "cli/terminal/terminal.h"

static struct error *list(struct admin *admin, struct status_view *view)
{
	CLEANUP(admin_collections_deinit) struct admin_collections collections = {};
	struct error *error = admin_list(admin, &collections);

	if (error)
		return error;
	status_view_list(view, &collections);
	return terminal_flush();
}

static struct error *tell(struct admin *admin, struct status_view *view,
			  const struct admin_event *event)
{
	if (event->kind == ADMIN_MISSED) {
		message("warning: some events were missed, since they came faster than they were "
			"read; listing the collections again");
		return list(admin, view);
	}
	status_view_event(view, event);
	return terminal_flush();
}

static struct error *follow(struct admin *admin, struct status_view *view)
{
	struct error *error = admin_subscribe(admin) ?: list(admin, view);
	struct admin_event event;

	if (!error)
		message("Following starts, stops and throttling. Stop it with Ctrl-C.");
	while (!error)
		error = admin_wait(admin, &event) ?: tell(admin, view, &event);
	return error;
}

static struct error *show(const struct options *options)
{
	CLEANUP(admin_deinit) struct admin admin = {};
	struct status_view view = { .out = stdout,
				    .follows = option_value(options, OPTION_FOLLOW) };
	const char *name = option_value(options, OPTION_FORMAT) ?: "text";
	size_t format;
	struct error *error = value_choose("format", table_format_names, name, &format) ?:
				      admin_init(&admin);

	if (error)
		return error;
	view.format = format;
	return view.follows ? follow(&admin, &view) : list(&admin, &view);
}

static struct error *stop(const struct options *options)
{
	CLEANUP(admin_deinit) struct admin admin = {};
	bool follows = option_value(options, OPTION_FOLLOW);
	struct error *error;
	uint64_t id = 0;

	if (follows || option_value(options, OPTION_FORMAT))
		return error_remedy(error_usage("%s does not go with -stop-collection",
						follows ? "-follow" : "-format"),
				    "leave it out, or run two commands");
	error = value_whole("-stop-collection", option_value(options, OPTION_STOP), 1, UINT32_MAX,
			    &id);
	error = error ?: admin_init(&admin);
	error = error ?: admin_stop(&admin, id);
	if (!error)
		message("Collection %u stopped. Its owner keeps the result.", (uint32_t)id);
	return error;
}

struct error *status_run(const struct options *options)
{
	return option_value(options, OPTION_STOP) ? stop(options) : show(options);
}
