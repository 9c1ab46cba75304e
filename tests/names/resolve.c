// SPDX-License-Identifier: GPL-2.0-only
/*
 * resolve FILE [DEBUG_FILE...]: reads offsets in FILE, in hexadecimal. Prints a line for each, with
 * tabs between its fields: the symbol, then a function, a file and a line for each of its sources.
 */
#include "symbol/resolve.h"

#include <fcntl.h>
#include <inttypes.h>

static void print_location(const struct symbol_answer *answer,
			   const struct symbol_location *location)
{
	if (location->name)
		fputs(answer->texts.items[location->name], stdout);
	else
		printf("func@0x%" PRIx64, location->address);
	for (size_t i = 0; i < location->depth; i++) {
		const struct symbol_source *source =
			&answer->sources.items[location->first_source + i];

		printf("\t%s\t%s\t%u", answer->texts.items[source->function],
		       answer->texts.items[source->file], source->line);
	}
	putchar('\n');
}

int main(int count, char **paths)
{
	VECTOR(uint64_t) offsets = {};
	VECTOR(int) files = {};
	struct symbol_answer answer;
	char line[32];
	bool failed;

	if (count < 2)
		return EXIT_FAILURE;
	for (int i = 1; i < count; i++)
		vector_push(&files, open(paths[i], O_RDONLY));
	while (fgets(line, sizeof(line), stdin))
		vector_push(&offsets, strtoull(line, NULL, 16));
	symbol_resolve(&(struct symbol_request){ files.items, files.count, offsets.items,
						 offsets.count, true },
		       &answer);
	vector_for_each(location, &answer.locations)
		print_location(&answer, location);
	failed = answer.note;
	if (failed)
		fprintf(stderr, "%s: %s\n", paths[1], answer.note);
	symbol_answer_deinit(&answer);
	vector_deinit(&offsets);
	vector_deinit(&files);
	return failed;
}
