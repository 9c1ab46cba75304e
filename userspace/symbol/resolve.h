/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From offsets in an untrusted ELF file to names and source lines. All the offsets are resolved at
 * once, in a sandbox, so a file that crashes or hangs the parser costs only its own names.
 */
#ifndef SYMBOL_RESOLVE_H
#define SYMBOL_RESOLVE_H

#include "object/identity.h"

struct symbol_request {
	const int *files; /* the ELF file, then its debug files */
	size_t file_count;
	const uint64_t *offsets;
	size_t count;
	bool sources; /* lines and inlined functions too; otherwise only folded code needs DWARF */
	bool without_dwarf; /* DWARF is not read at all, even for folded code */
};

/* A text's number in the answer. Number 0 is "". */
typedef uint32_t symbol_text;

/* A place in the source. Names are demangled. */
struct symbol_source {
	symbol_text function; /* 0 only in the last of a chain */
	symbol_text file;
	uint32_t line; /* 0 if unknown */
};

struct symbol_location {
	symbol_text name; /* of its symbol or stub; 0 if none covers it */
	uint64_t address; /* where its function starts; outside any, its own */
	/* If it is folded code, the name is a label, and these are its functions in the answer. */
	uint32_t first_folded;
	uint32_t folded_count;
	/* Its chain of sources: from the innermost inlined function out to the one that was called. */
	uint32_t first_source;
	uint32_t depth;
};

struct symbol_answer {
	struct object_identity identity;
	bool stripped; /* neither the file nor a debug file has a .symtab */
	char *note; /* why names or lines are missing that should be there; or NULL */
	VECTOR(struct symbol_location) locations; /* one for each offset; none if all failed */
	VECTOR(struct symbol_source) sources;
	VECTOR(symbol_text) folded;
	VECTOR(const char *) texts;
	struct buffer reply; /* which the texts point into */
};

/* Runs @work on @request, as sandbox_run() does. */
const char *symbol_request_run(const struct symbol_request *request,
			       void (*work)(const void *request, struct buffer *reply),
			       struct buffer *reply);

/* Fills @answer. If the parser fails, it tries once more without debug information. */
void symbol_resolve(const struct symbol_request *request, struct symbol_answer *answer);
void symbol_answer_deinit(struct symbol_answer *answer);

#endif
