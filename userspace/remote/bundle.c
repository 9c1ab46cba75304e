// SPDX-License-Identifier: GPL-2.0-only
#include "remote/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <sys/auxv.h>
#include <xxhash.h>

#include "base/file.h"

#define MAX_FILE_SIZE (1 << 30)

struct search {
	struct bundle *bundle;
	struct error *error;
};

static struct error *add(struct bundle *bundle, const char *name, const char *path)
{
	struct bundle_file file = { xstrdup(name) };
	int code = -file_read_at(AT_FDCWD, path, MAX_FILE_SIZE, &file.content);

	vector_push(&bundle->files, file);
	return code ? error_errno(code, "cannot read '%s', which the remote host needs", path) :
		      NULL;
}

/* If the loader was run as a command, then that is what the kernel knows as the executable. */
static const char *program_path(void)
{
	return _r_debug.r_ldbase && !getauxval(AT_BASE) ? program_invocation_name :
							  "/proc/self/exe";
}

/* A library's path ends in the name that it was asked for by. The vDSO has no path. */
static int add_object(struct dl_phdr_info *object, size_t size, void *context)
{
	struct search *search = context;
	const char *slash = strrchr(object->dlpi_name, '/');
	bool is_loader = object->dlpi_addr == _r_debug.r_ldbase;

	(void)size;
	if (!slash)
		return 0;
	search->bundle->has_loader |= is_loader;
	search->error = add(search->bundle, is_loader ? BUNDLE_LOADER : slash + 1,
			    object->dlpi_name);
	return search->error != NULL;
}

struct error *bundle_init(struct bundle *bundle)
{
	struct search search = { bundle };
	uint64_t digest = 0;

	*bundle = (struct bundle){};
	search.error = add(bundle, BUNDLE_PROGRAM, program_path());
	if (!search.error)
		dl_iterate_phdr(add_object, &search);
	vector_for_each(file, &bundle->files)
		digest = XXH3_64bits_withSeed(file->content.items, file->content.count, digest);
	snprintf(bundle->name, sizeof(bundle->name), RUNSA_VERSION "-%016" PRIx64, digest);
	return search.error;
}

void bundle_deinit(struct bundle *bundle)
{
	vector_for_each(file, &bundle->files) {
		free(file->name);
		buffer_deinit(&file->content);
	}
	vector_deinit(&bundle->files);
}
