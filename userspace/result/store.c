// SPDX-License-Identifier: GPL-2.0-only
#include "result/store.h"

#include <errno.h>
#include <inttypes.h>

#include "base/file.h"

#define TEMPORARY_NAME "partial-%d"

void result_upload_init(struct result_upload *upload, const struct result_directory *directory)
{
	AUTO_FREE char *temporary = xasprintf(TEMPORARY_NAME, getpid());

	result_upload_init_as(upload, directory, temporary);
}

void result_upload_init_as(struct result_upload *upload, const struct result_directory *directory,
			   const char *temporary)
{
	*upload = (struct result_upload){ .directory = directory, .hasher = XXH3_createState() };
	snprintf(upload->temporary, sizeof(upload->temporary), "%s", temporary);
	upload->fd = result_directory_create_file(directory, directory->files, upload->temporary);
	if (upload->fd < 0)
		upload->failure = errno;
	else if (XXH3_128bits_reset(upload->hasher) != XXH_OK)
		upload->failure = ENOMEM;
}

void result_upload_append(struct result_upload *upload, const void *bytes, size_t size)
{
	if (upload->failure)
		return;
	XXH3_128bits_update(upload->hasher, bytes, size);
	upload->failure = -file_write_all(upload->fd, bytes, size);
}

void result_name_file(XXH128_hash_t digest, char hash[RESULT_HASH_LENGTH + 1])
{
	snprintf(hash, RESULT_HASH_LENGTH + 1, "%016" PRIx64 "%016" PRIx64, digest.high64,
		 digest.low64);
}

int result_upload_commit(struct result_upload *upload, char hash[RESULT_HASH_LENGTH + 1])
{
	int files = upload->directory->files;

	if (upload->failure)
		return upload->failure;
	result_name_file(XXH3_128bits_digest(upload->hasher), hash);
	return renameat(files, upload->temporary, files, hash) ? errno : 0;
}

void result_upload_clear(const struct result_directory *directory, pid_t uploader)
{
	AUTO_FREE char *name = xasprintf(TEMPORARY_NAME, uploader);

	unlinkat(directory->files, name, 0);
}

void result_upload_deinit(struct result_upload *upload)
{
	if (upload->fd >= 0)
		unlinkat(upload->directory->files, upload->temporary, 0);
	cleanup_close(&upload->fd);
	XXH3_freeState(upload->hasher);
}
