// SPDX-License-Identifier: GPL-2.0-only
/* parse WORDS...: reads a command line as runsa does, and carries out nothing. */
#include "cli/options/options.h"
#include "cli/terminal/message.h"

int main(int count, char **words)
{
	CLEANUP(options_deinit) struct options options = {};
	struct error *error = options_init(&options, words + MIN(count, 1));

	if (!error)
		return EXIT_SUCCESS;
	message_error(error);
	error_destroy(error);
	return EXIT_FAILURE;
}
