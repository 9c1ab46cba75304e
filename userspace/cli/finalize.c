// SPDX-License-Identifier: GPL-2.0-only
#include "cli/finalize.h"

#include "cli/terminal/message.h"
#include "object/split_search.h"
#include "profile/profile.h"
#include "result/addition.h"

#define SHARED_DWARF_DIRECTORY OBJECT_DEBUG_ROOT "/.dwz"

struct finalization {
	struct profile profile;
	struct result_directory directory;
	struct object_index index;
	struct result_upload upload;
	char hash[RESULT_HASH_LENGTH + 1]; /* of the file that was added last */
	bool indexed_shared;
	size_t added;
	size_t lacking; /* modules that are left without symbols */
};

/* What the result has for one module. */
struct stored {
	struct object_identity own;
	struct object_identity best; /* its own, or that of its fullest debug file */
	char best_hash[RESULT_HASH_LENGTH + 1];
	bool has_shared;
};

static bool identify_stored(const struct profile *profile, const char *hash,
			    struct object_identity *identity)
{
	AUTO_CLOSE int fd = result_reader_open_file(&profile->reader, hash);

	return fd >= 0 && object_identify(fd, identity);
}

static void take_best(struct stored *stored, const struct object_identity *identity,
		      const char *hash)
{
	stored->best = *identity;
	snprintf(stored->best_hash, sizeof(stored->best_hash), "%s", hash);
}

/* A file of shared DWARF is always added after the one that refers to it. */
static bool survey_stored(const struct profile *profile, const struct profile_module *module,
			  struct stored *stored)
{
	struct object_identity debug;

	if (!identify_stored(profile, module->hash, &stored->own))
		return false;
	take_best(stored, &stored->own, module->hash);
	vector_for_each(hash, &module->debug_hashes) {
		if (!identify_stored(profile, *hash, &debug))
			continue;
		if (*debug.build_id && !strcmp(debug.build_id, stored->best.shared_id))
			stored->has_shared = true;
		else if (object_debug_level_of(&debug) > object_debug_level_of(&stored->best))
			take_best(stored, &debug, *hash);
	}
	return true;
}

/* Each file is committed by itself, so that an interruption loses only the one in progress. */
static struct error *commit_upload(struct finalization *finalization,
				   const struct profile_module *module)
{
	struct result_content content = { module->id, module->hash, "", finalization->hash, "" };
	struct error *error = result_addition_finish(&finalization->upload, finalization->hash) ?:
				      result_addition_commit(&finalization->directory,
							     &finalization->profile.reader,
							     &content);

	finalization->added += !error;
	return error;
}

static struct error *search_and_add(struct finalization *finalization,
				    const struct profile_module *module,
				    struct object_search *search)
{
	object_search_index(search, &finalization->index);
	object_search_host(search);
	object_search_servers(search);
	if (search->note)
		message("warning: %s: %s", module->name, search->note);
	if (search->fd < 0)
		return NULL;
	result_addition_start(&finalization->upload, &finalization->directory);
	result_addition_append(&finalization->upload, search->fd, UINT64_MAX);
	return commit_upload(finalization, module);
}

static struct error *add_debug_file(struct finalization *finalization,
				    const struct profile_module *module, struct stored *stored)
{
	CLEANUP(object_search_deinit) struct object_search search;
	struct error *error;

	object_search_init(&search, &stored->own);
	search.level = object_debug_level_of(&stored->best);
	error = search_and_add(finalization, module, &search);
	if (!error && search.fd >= 0) {
		take_best(stored, &search.found, finalization->hash);
		message_info("added the debug file of %s", module->name);
	}
	finalization->lacking += search.level == OBJECT_NOTHING;
	return error;
}

static struct error *add_shared_file(struct finalization *finalization,
				     const struct profile_module *module,
				     const struct stored *stored)
{
	CLEANUP(object_search_deinit) struct object_search search = { .fd = -1 };

	if (stored->has_shared || !*stored->best.shared_id)
		return NULL;
	if (!finalization->indexed_shared)
		object_index_add(&finalization->index, SHARED_DWARF_DIRECTORY);
	finalization->indexed_shared = true;
	memcpy(search.wanted.build_id, stored->best.shared_id, sizeof(search.wanted.build_id));
	return search_and_add(finalization, module, &search);
}

static bool upload_split_file(void *context, const char *header, int fd, const struct stat *status)
{
	struct result_upload *upload = context;

	result_upload_append(upload, header, strlen(header));
	result_addition_append(upload, fd, status->st_size);
	return !upload->failure;
}

static void exclude_stored(const struct profile *profile, const struct profile_module *module,
			   struct object_split_search *search)
{
	vector_for_each(hash, &module->debug_hashes) {
		AUTO_CLOSE int fd = result_reader_open_file(&profile->reader, *hash);

		if (fd >= 0)
			object_split_search_exclude(search, fd);
	}
}

static struct error *add_split_files(struct finalization *finalization,
				     const struct profile_module *module,
				     struct object_split_search *search)
{
	exclude_stored(&finalization->profile, module, search);
	result_addition_start(&finalization->upload, &finalization->directory);
	object_split_search_index(search, &finalization->index);
	if (search->note)
		message("warning: %s: %s", module->name, search->note);
	if (!search->kept) {
		result_upload_deinit(&finalization->upload);
		return NULL;
	}
	message_info("adding the split DWARF of %s", module->name);
	return commit_upload(finalization, module);
}

static struct error *add_split_dwarf(struct finalization *finalization,
				     const struct profile_module *module,
				     const struct stored *stored)
{
	CLEANUP(object_split_search_deinit) struct object_split_search search = {};
	AUTO_CLOSE int fd = -1;

	if (stored->best.has_dwarf && finalization->index.entries.count)
		fd = result_reader_open_file(&finalization->profile.reader, stored->best_hash);
	if (fd >= 0)
		object_split_search_init(&search, fd, upload_split_file, &finalization->upload);
	return search.missing.count ? add_split_files(finalization, module, &search) : NULL;
}

static struct error *finalize_module(struct finalization *finalization,
				     const struct profile_module *module)
{
	struct stored stored = {};

	if (!survey_stored(&finalization->profile, module, &stored))
		return NULL;
	return add_debug_file(finalization, module, &stored)	      ?:
		       add_shared_file(finalization, module, &stored) ?:
		       add_split_dwarf(finalization, module, &stored);
}

static struct error *finalize(struct finalization *finalization)
{
	struct error *error = result_addition_init(&finalization->directory,
						   &finalization->profile.reader);

	if (error)
		return error;
	if (object_has_servers())
		message_info(
			"asking debuginfod for debug files; unset DEBUGINFOD_URLS to go without");
	vector_for_each(module, &finalization->profile.code.modules)
		error = error ?: finalize_module(finalization, *module);
	if (!error)
		message_info("debug files added to '%s': %zu; modules that are still stripped: %zu",
			     finalization->directory.path, finalization->added,
			     finalization->lacking);
	result_directory_deinit(&finalization->directory);
	return error;
}

static struct error *index_directories(struct object_index *index, const struct strings *paths)
{
	vector_for_each(path, paths) {
		int code = object_index_add(index, *path);

		if (code)
			return error_remedy(error_errno(code, "cannot search '%s'", *path),
					    "give -search-dir a directory that holds debug files");
	}
	return NULL;
}

struct error *show_finalize(const char *result, const struct strings *search_dirs)
{
	struct finalization finalization = {};
	struct error *error = profile_init(&finalization.profile, result);

	if (error)
		return error;
	error = index_directories(&finalization.index, search_dirs) ?: finalize(&finalization);
	object_index_deinit(&finalization.index);
	profile_deinit(&finalization.profile);
	return error;
}
