// SPDX-License-Identifier: GPL-2.0-only
#include "container/bolt.h"

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/cursor.h"

#define MAGIC 0xed0cdaed
#define PAGE_SIZE 4096 /* that of the machine that made the database */
#define LARGEST_NODE (4 << 20)
#define MOST_STEPS 64
#define ATTEMPTS 3

#define PAGE_BRANCH 1
#define PAGE_LEAF 2
#define ELEMENT_BUCKET 1

struct page {
	uint64_t number;
	uint16_t flags;
	uint16_t count;
	uint32_t extra_pages;
};

struct bucket {
	uint64_t root; /* or 0 if its only page follows this */
	uint64_t sequence;
};

struct meta {
	struct page page;
	uint32_t magic;
	uint32_t version;
	uint32_t page_size;
	uint32_t flags;
	struct bucket bucket;
	uint64_t free_list;
	uint64_t page_count;
	uint64_t transaction;
};

struct element {
	struct cursor key;
	struct cursor value; /* in a leaf */
	uint64_t child; /* in a branch */
	bool is_bucket;
};

struct search {
	int fd;
	struct buffer bytes;
	struct cursor node; /* within them */
};

/* The first two pages take turns. */
static struct meta read_meta(int fd)
{
	struct meta newest = {}, meta;

	for (off_t page = 0; page < 2; page++)
		if (pread(fd, &meta, sizeof(meta), page * PAGE_SIZE) == sizeof(meta) &&
		    meta.magic == MAGIC && meta.page_size == PAGE_SIZE &&
		    meta.transaction >= newest.transaction)
			newest = meta;
	return newest;
}

static bool load_node(struct search *search, uint64_t number)
{
	off_t offset = (off_t)(number * PAGE_SIZE);
	struct page page;
	size_t size;

	if (pread(search->fd, &page, sizeof(page), offset) != sizeof(page) ||
	    page.number != number || page.extra_pages >= LARGEST_NODE / PAGE_SIZE)
		return false;
	size = ((size_t)page.extra_pages + 1) * PAGE_SIZE;
	vector_reserve(&search->bytes, size);
	search->node = cursor_over(search->bytes.items, size);
	return pread(search->fd, search->bytes.items, size, offset) == (ssize_t)size;
}

/* An element gives the place of its key from its own start. A leaf's value follows the key. */
static struct element read_element(struct cursor *table, bool leaf)
{
	struct cursor data = *table;
	struct element element = { .is_bucket = leaf && cursor_u32(table) & ELEMENT_BUCKET };

	cursor_bytes(&data, cursor_u32(table));
	element.key = cursor_take(&data, cursor_u32(table));
	if (leaf)
		element.value = cursor_take(&data, cursor_u32(table));
	else
		element.child = cursor_u64(table);
	table->failed |= data.failed;
	return element;
}

static int compare(struct cursor key, const char *wanted)
{
	size_t length = strlen(wanted), shared = MIN(key.left, length);
	int order = shared ? memcmp(key.position, wanted, shared) : 0;

	return order ?: (key.left > length) - (key.left < length);
}

/* A leaf's element with this key, or the one in a branch that leads to it. */
static bool find_element(struct cursor node, const char *key, struct element *found)
{
	struct page page;
	bool leaf, any = false;

	cursor_copy(&node, &page, sizeof(page));
	leaf = page.flags == PAGE_LEAF;
	for (unsigned int i = 0; i < page.count && (leaf || page.flags == PAGE_BRANCH); i++) {
		struct element element = read_element(&node, leaf);

		if (node.failed || compare(element.key, key) > 0)
			break;
		*found = element;
		any = leaf ? !compare(element.key, key) : element.child != 0;
	}
	return any;
}

static bool enter_bucket(struct search *search, struct cursor value)
{
	struct bucket bucket;

	cursor_copy(&value, &bucket, sizeof(bucket));
	search->node = value;
	return !bucket.root || load_node(search, bucket.root);
}

static char *descend(struct search *search, const char *const *keys)
{
	struct element found;

	for (int step = 0; step < MOST_STEPS && find_element(search->node, *keys, &found); step++) {
		if (found.child) {
			if (!load_node(search, found.child))
				break;
		} else if (!*++keys) {
			return found.is_bucket || !found.value.left ?
				       NULL :
				       xstrndup((const char *)found.value.position,
						found.value.left);
		} else if (!found.is_bucket || !enter_bucket(search, found.value)) {
			break;
		}
	}
	return NULL;
}

/* A transaction's pages are not reused before a later one has been committed. */
char *bolt_get(int fd, const char *const *keys)
{
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		struct meta meta = read_meta(fd);
		struct search search = { .fd = fd };
		AUTO_FREE char *value = NULL;

		if (meta.magic && load_node(&search, meta.bucket.root))
			value = descend(&search, keys);
		buffer_deinit(&search.bytes);
		if (read_meta(fd).transaction == meta.transaction)
			return steal(value);
	}
	return NULL;
}
