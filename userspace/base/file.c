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

char *file_read_text(const char *path_format, ...)
{
	struct buffer text = {};
	char *path = TEXT_FORMATTED(path_format);
	int fd = open(path, O_RDONLY | O_CLOEXEC), status;

	free(path);
	if (fd < 0)
		return NULL;
	status = file_read_all(fd, TEXT_LIMIT, &text);
	close(fd);
	if (status) {
		buffer_deinit(&text);
		errno = -status;
		return NULL;
	}
	if (text.count && text.items[text.count - 1] == '\n')
		text.items[text.count - 1] = 0;
	return (char *)text.items;
}

long file_read_number(const char *path, long fallback)
{
	char *text = file_read_text("%s", path), *end = NULL;
	long number = text ? strtol(text, &end, 10) : 0;

	if (end == text)
		number = fallback;
	free(text);
	return number;
}

int file_write_text(const char *path, const char *text)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -errno : file_write_all(fd, text, strlen(text));
}
