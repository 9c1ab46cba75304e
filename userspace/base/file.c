// SPDX-License-Identifier: GPL-2.0-only
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>

#include "base/text.h"

#define TEXT_LIMIT (64 << 20)

int file_write_all(int fd, const void *bytes, size_t size)
{
	while (size) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes, size));

		if (written < 0)
			return -errno;
		bytes = (const char *)bytes + written;
		size -= written;
	}
	return 0;
}

int file_read_all(int fd, size_t limit, struct buffer *out)
{
	size_t start = out->count;
	ssize_t got;

	do {
		vector_reserve(out, 4096);
		got = TEMP_FAILURE_RETRY(
			read(fd, out->items + out->count, out->capacity - out->count - 1));
		if (got < 0)
			return -errno;
		out->count += got;
		if (out->count - start > limit)
			return -EFBIG;
	} while (got);
	out->items[out->count] = 0;
	return 0;
}

int file_read_at(int folder, const char *path, size_t limit, struct buffer *out)
{
	AUTO_CLOSE int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -errno : file_read_all(fd, limit, out);
}

char *file_read_text(const char *path_format, ...)
{
	CLEANUP(buffer_deinit) struct buffer text = {};
	AUTO_FREE char *path = TEXT_FORMATTED(path_format);
	int status = file_read_at(AT_FDCWD, path, TEXT_LIMIT, &text);

	if (status) {
		errno = -status;
		return NULL;
	}
	if (text.count && text.items[text.count - 1] == '\n')
		text.items[text.count - 1] = 0;
	return (char *)steal(text.items);
}

long file_read_number(const char *path, long fallback)
{
	AUTO_FREE char *text = file_read_text("%s", path);
	char *end = NULL;
	long number = text ? strtol(text, &end, 10) : 0;

	return end == text ? fallback : number;
}

int file_write_text(const char *path, const char *text)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -errno : file_write_all(fd, text, strlen(text));
}
