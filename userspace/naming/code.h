/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the frames of a result into modules, functions and source lines. A recorded frame is the id
 * of a module and an offset in it. A module is an ELF file, the kernel, or code that a program
 * generated.
 *
 * Add all of the result's modules and frames, call profile_code_settle(), and then ask about
 * frames. Naming is lazy: a file is parsed when the first of its frames is asked about, and all of
 * its frames are named in that one run of the sandbox.
 */
#ifndef NAMING_CODE_H
#define NAMING_CODE_H

#include "base/dict.h"
#include "base/map.h"
#include "naming/ending.h"
#include "naming/generated.h"
#include "naming/names.h"
#include "result/reader.h"
#include "symbol/calls.h"
#include "symbol/disassemble.h"
#include "symbol/kernel.h"

/* No module has this id. Its one frame stands for CPU time that no sample covers. */
#define PROFILE_MISSING_MODULE (UINT64_MAX - 1)
#define PROFILE_MISSING_NAME "[not sampled]"

/* A short list of interned texts, each there once. */
NAMED_VECTOR(texts, const char *);

/* One file, however many ids it has; or one part of the kernel. Texts are interned. */
struct profile_module {
	enum result_module_kind kind;
	const char *name; /* no other module has it */
	const char *base_name; /* others may have it too */
	const char *path;
	const char *hash; /* or "" */
	const char *problem; /* why some of its code has no names */
	const char *build_id; /* once it is loaded; or "" */
	const char *debug_link; /* likewise */
	struct texts debug_hashes;
	struct texts notes; /* warnings about its file and debug files */
	uint32_t id; /* the first that the result gave it */
	uint32_t index; /* in order of arrival */
	bool loaded;
	struct map frames; /* of a file or of generated code, by offset */
	VECTOR(struct profile_source *) chains; /* which the frames point to */
	struct map folded_sources; /* by offset, in folded code: those of one of its functions */
	struct symbol_calls *calls; /* at its frames, once a callee was folded; or NULL */
	struct map named; /* functions, by their interned names */
	struct map unnamed; /* functions, by address */
};

/* Functions that the linker folded into one, since their code was the same; see symbol/folds.h. */
struct profile_fold {
	DICT(const struct profile_function *) callees; /* by call site; NULL where unknown */
	size_t count;
	const struct profile_function *functions[];
};

struct profile_function {
	struct profile_module *module;
	const char *name; /* interned */
	bool named; /* the name is a symbol's */
	struct profile_fold *fold; /* if it stands for several that have the same code; or NULL */
};

/* A place in the source. Texts are interned, and NULL if the line is unknown. */
struct profile_source {
	const struct profile_function *function; /* which may have been inlined */
	const char *file;
	const char *position; /* "burn.c:42" */
	uint32_t line;
	const struct profile_source *caller; /* where the function was inlined, or NULL */
};

struct profile_frame {
	const struct profile_function *function; /* the one that was called: never an inlined one */
	const struct profile_source *source; /* the innermost; NULL if unknown or not asked for */
};

struct profile_code {
	struct names *names;
	const struct result_reader *reader;
	VECTOR(struct definition *) definitions;
	struct map definitions_by_id;
	VECTOR(struct profile_module *) modules;
	struct map modules_by_identity;
	size_t frame_count; /* in files */
	size_t generated_frame_count;
	bool wants_sources;
	struct profile_generated generated;
	struct symbol_kernel kernel;
	struct map kernel_functions; /* by where their symbols are kept */
	unsigned int demanglings_left; /* how many more of those may be demangled */
	struct map kernel_pages; /* numbers from 1, for pages outside the kernel's image */
	struct texts kernel_hashes;
	const char *kernel_problem; /* why a snapshot is missing or of no use, or NULL */
	bool kernel_loaded;
	bool damaged; /* a stored file is missing or altered */
};

/* @names and @reader must outlive @code. */
void profile_code_init(struct profile_code *code, struct names *names,
		       const struct result_reader *reader);
void profile_code_deinit(struct profile_code *code);

/* These may come in any order, and more than once. */
void profile_code_add_module(struct profile_code *code, const struct result_module *module);
void profile_code_add_content(struct profile_code *code, const struct result_content *content);
void profile_code_add_frame(struct profile_code *code, const struct result_frame *frame);

/* Merges the ids that are one file, and gives each module a name of its own. */
void profile_code_settle(struct profile_code *code);

/* The module defined as @id. "[unknown]" stands in for one that never was. */
NEVER_NULL struct profile_module *profile_code_module(struct profile_code *code, uint64_t id);

/* The module called @name that is no file, made if it is new. */
NEVER_NULL struct profile_module *profile_code_special(struct profile_code *code,
						       enum result_module_kind kind,
						       const char *name);

/* A function that is only a name, such as "[truncated]". Its module's name is "". */
NEVER_NULL const struct profile_function *profile_code_label(struct profile_code *code,
							     const char *name);

/* Before any frame is asked about: takes the kernel's symbols from @older, if they are the same. */
void profile_code_take_kernel(struct profile_code *code, struct profile_code *older);

/* Makes later frames have their sources. This is what reads DWARF, which can take a while. */
void profile_code_want_sources(struct profile_code *code);

/* What lies at @frame, which was added. What it points to lasts as long as @code. */
struct profile_frame profile_code_frame(struct profile_code *code,
					const struct result_frame *frame);

/*
 * @folded stands for several functions. Returns the one that @caller calls at the frame @call, or
 * else @folded. If @call is in folded code too, @caller must be one of its functions.
 */
NEVER_NULL const struct profile_function *profile_code_callee(
	struct profile_code *code, const struct profile_function *folded,
	const struct result_frame *call, const struct profile_function *caller);

/* The folded code at @offset, as part of @function, which is one of its fold or stands for all. */
struct profile_frame profile_code_unfolded(const struct profile_function *function,
					   uint64_t offset);

/* Whether @function, or one of its fold, is called @name. */
bool profile_function_has_name(const struct profile_function *function, const char *name);

/*
 * The offset to show for @frame, which was added. It is never a kernel address: the kernel's code
 * has its offset in the image, in its module or in its BPF function.
 */
uint64_t profile_code_offset(struct profile_code *code, const struct result_frame *frame);

/*
 * Disassembles the functions of @module's file that @offsets lie in. profile_code_file_frame() then
 * knows the source of each instruction.
 */
void profile_code_disassemble(struct profile_code *code, struct profile_module *module,
			      const uint64_t *offsets, size_t count,
			      struct symbol_listing *listing);

/* The rest is for the files that implement the above. */

struct profile_frame profile_code_file_frame(struct profile_code *code,
					     struct profile_module *module, uint64_t offset);

NEVER_NULL const struct symbol_calls *profile_code_calls(struct profile_code *code,
							 struct profile_module *module);

/* Gives the function called @label a fold of @count functions, to be filled; NULL if it has one. */
struct profile_fold *profile_fold_create(struct profile_module *module, const char *label,
					 size_t count);
void profile_folds_deinit(struct profile_module *module);

/* The function of @fold that DWARF calls @name. NULL unless there is just one. */
const struct profile_function *profile_fold_find(const struct profile_fold *fold, const char *name);

/* These make the function if it is new. @name is interned. */
NEVER_NULL const struct profile_function *profile_code_named(struct profile_module *module,
							     const char *name);
NEVER_NULL const struct profile_function *profile_code_unnamed(struct profile_code *code,
							       struct profile_module *module,
							       uint64_t address);

/* The offsets of all the frames of @module, in no order; to be freed. */
NEVER_NULL uint64_t *profile_module_offsets(const struct profile_module *module);

/* The function of the unnamed code at @offset, in a module whose bytes cannot be read. */
NEVER_NULL const struct profile_function *profile_code_cluster(struct profile_code *code,
							       struct profile_module *module,
							       uint64_t offset);

/* Opens a stored file. Returns a descriptor; or -1, and says why in @problem. */
int profile_code_open(struct profile_code *code, const char *hash, const char **problem);

void profile_code_note(struct profile_code *code, struct profile_module *module, const char *text);

#endif
