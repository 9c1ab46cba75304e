// SPDX-License-Identifier: GPL-2.0-only
#include "serve/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"

/* Every chunk begins with the run, and the first is usually small. */
#define FIRST_READ_SIZE (64 << 10)

struct entry {
	char *name;
	uint64_t started; /* as the result says, since copying changes the times of files; or 0 */
	struct strings facts; /* for each of fact_keys, or none if the result does not open */
	struct error *problem;
};

static const char *const fact_keys[] = { "analysis", "target", "sampler" };

static bool is_result(const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/" RESULT_VERSION_FILE, name);
	struct stat status;

	return *name != '.' && !strchr(name, '/') && !lstat(name, &status) &&
	       S_ISDIR(status.st_mode) && !lstat(path, &status) && S_ISREG(status.st_mode);
}

/* The name may have become a link since it was looked at. */
static bool lies_here(const struct result_reader *reader)
{
	struct stat above, here;

	return !fstatat(reader->segments, "../..", &above, 0) && !stat(".", &here) &&
	       above.st_dev == here.st_dev && above.st_ino == here.st_ino;
}

static struct error *not_here(const char *name)
{
	struct error *error = error_usage("there is no result '%s' in this folder", name);

	return error_remedy(error_with_code(error, ENOENT),
			    "choose one from the list on the first page");
}

struct error *serve_folder_open(struct profile_query *query, const char *name)
{
	struct error *error = is_result(name) ? profile_query_open(query, name, NULL) :
						not_here(name);

	return error || lies_here(&query->profile->reader) ? error : not_here(name);
}

static struct error *read_run(struct result_reader *reader, struct result_outcome *outcome)
{
	struct result_segment *first = reader->list.items;
	uint64_t whole = first ? first->size : 0;
	struct error *error = NULL;

	reader->list.count = first ? 1 : 0;
	for (uint64_t size = FIRST_READ_SIZE; first && !error && !reader->run.event_count;
	     size *= 16) {
		first->size = MIN(size, whole);
		error = result_read(reader, &(struct result_visitor){}, NULL, outcome);
		if (size >= MIN(whole, RESULT_MAX_CHUNK_SIZE))
			break;
	}
	return error;
}

static struct entry read_entry(const char *name)
{
	struct result_outcome outcome = {};
	struct profile_extent extent = {};
	struct result_reader reader;
	struct entry entry = { xstrdup(name), .problem = result_reader_init(&reader, name) };

	if (entry.problem)
		return entry;
	entry.problem = lies_here(&reader) ? read_run(&reader, &outcome) : not_here(name);
	profile_extent_settle(&extent, &reader.run, &outcome.window, 0);
	entry.started = extent.start_date;
	vector_push(&entry.facts, xstrdup(reader.run.analysis));
	vector_push(&entry.facts, xstrdup(reader.run.target));
	vector_push(&entry.facts, xstrdup(reader.run.sampler));
	result_reader_deinit(&reader);
	return entry;
}

static void entry_to_json(const struct entry *entry, struct json *json)
{
	json_begin_object(json, NULL);
	if (entry->facts.count) {
		json_count(json, "started", entry->started / SECOND);
		for (size_t i = 0; i < ARRAY_SIZE(fact_keys); i++)
			json_text(json, fact_keys[i], entry->facts.items[i]);
	}
	json_text(json, "name", entry->name);
	if (entry->problem)
		json_text(json, "problem", entry->problem->cause);
	json_end(json);
}

static int compare_entries(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return ORDER(b->started, a->started) ?: strverscmp(b->name, a->name);
}

struct error *serve_folder_list(struct json *json)
{
	VECTOR(struct entry) entries = {};
	AUTO_FREE char *folder = getcwd(NULL, 0);
	DIR *listing = opendir(".");

	if (!listing)
		return error_errno(errno, "cannot list the folder");
	for (struct dirent *found; (found = readdir(listing));)
		if (is_result(found->d_name))
			vector_push(&entries, read_entry(found->d_name));
	closedir(listing);
	vector_sort(&entries, compare_entries);
	json_text(json, "folder", folder ?: "");
	json_begin_array(json, "results");
	for (size_t i = 0; i < MIN(entries.count, SERVE_MAX_LISTED); i++)
		entry_to_json(&entries.items[i], json);
	json_end(json);
	json_count(json, "more", entries.count - MIN(entries.count, SERVE_MAX_LISTED));
	vector_for_each(entry, &entries) {
		free(entry->name);
		strings_deinit(&entry->facts);
		error_destroy(entry->problem);
	}
	vector_deinit(&entries);
	return NULL;
}
