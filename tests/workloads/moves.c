// SPDX-License-Identifier: GPL-2.0-only
/*
 * moves MILLIONS HOW FIRST SECOND: moves or copies code, and then runs it. FIRST and SECOND are
 * libraries made from tests/moves/library.c, whose functions are first() and second(). HOW is one
 * of `ways`, and becomes the process's name. It prints "ready" before the work and "done" after
 * it, and then stays until its input ends.
 */
#include <dlfcn.h>
#include <err.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#define PAGE 4096UL
#define HUGE_PAGE (2UL << 20)
#define CODE (PROT_READ | PROT_EXEC)
#define DATA (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define ONTO (MREMAP_MAYMOVE | MREMAP_FIXED)

/* It spins, and has its argument spin as long. */
typedef void function(void (*callee)(unsigned long), unsigned long turns);

struct library {
	void *handle;
	char *code; /* its function, which starts a page and fits in it */
	char *text; /* the whole segment */
	size_t text_size;
};

static struct library first, second;
static unsigned long millions;

static __attribute__((noipa)) void work(unsigned long turns)
{
	spin(turns);
}

static __attribute__((noipa)) void run(void *code)
{
	for (unsigned long i = 0; i < millions; i++)
		((function *)code)(work, TURNS_PER_MILLION / 2);
}

/* The libraries' destructors may be gone, so it leaves without them. */
static __attribute__((noreturn)) void finish(void)
{
	puts("done");
	while (getchar() != EOF)
		continue;
	_exit(0);
}

static void *checked(void *address)
{
	if (address == MAP_FAILED)
		err(1, "cannot map");
	return address;
}

static void protect(void *start, size_t size)
{
	if (mprotect(start, size, CODE))
		err(1, "cannot protect");
}

static void *reserve(size_t size)
{
	return checked(mmap(NULL, size, PROT_NONE, ANONYMOUS, -1, 0));
}

static void *move(void *page, void *place)
{
	return checked(mremap(page, PAGE, PAGE, ONTO, place));
}

static void *over(void)
{
	return move(second.code, first.code);
}

static void *later(void)
{
	run(first.code);
	return over();
}

static void *fresh(void)
{
	return move(second.code, reserve(PAGE));
}

static void *unloaded(void)
{
	dlclose(first.handle);
	return over();
}

static void *keeping(void)
{
	/* Older kernels do that only for anonymous memory. */
	void *place = mremap(second.code, PAGE, PAGE, ONTO | MREMAP_DONTUNMAP, first.code);

	return place == MAP_FAILED ? over() : place;
}

/* The page before the function takes the place of another library's, and grows over its function. */
static void *grown(void)
{
	char *before = move(second.code - PAGE, first.code - PAGE);

	munmap(first.code, PAGE);
	return (char *)checked(mremap(before, PAGE, 2 * PAGE, 0)) + PAGE;
}

/* There is no room to grow, so the kernel chooses a place. */
static void *outgrown(void)
{
	return (char *)checked(mremap(second.code - PAGE, PAGE, 2 * PAGE, MREMAP_MAYMOVE)) + PAGE;
}

static void *swapped(void)
{
	void *aside = move(first.code, reserve(PAGE));

	over();
	move(aside, second.code);
	return first.code;
}

static void *duplicate(const void *bytes, size_t size)
{
	return memcpy(checked(mmap(NULL, size, DATA, ANONYMOUS, -1, 0)), bytes, size);
}

static void refill(void *start, size_t size, const void *bytes, int protection, int flags)
{
	void *saved = duplicate(bytes, size);

	memcpy(checked(mmap(start, size, protection, flags | MAP_FIXED, -1, 0)), saved, size);
	protect(start, size);
}

static void *anonymous(void)
{
	refill(second.code, PAGE, second.code, DATA | PROT_EXEC, ANONYMOUS);
	return second.code;
}

static void *segment(void)
{
	refill(second.text, second.text_size, second.text, DATA, ANONYMOUS);
	return second.code;
}

static void *shared(void)
{
	refill(second.code, PAGE, second.code, DATA, MAP_SHARED | MAP_ANONYMOUS);
	return second.code;
}

static void *prepared(void)
{
	void *copy = duplicate(second.code, PAGE);

	protect(copy, PAGE);
	return move(copy, second.code);
}

static void *through_file(size_t size, unsigned int flags)
{
	int fd = memfd_create("text", flags);

	if (ftruncate(fd, (off_t)size))
		err(1, "cannot make a memfd");
	memcpy(checked(mmap(NULL, size, DATA, MAP_SHARED, fd, 0)), second.code, size);
	return checked(mmap(second.code, size, CODE, MAP_PRIVATE | MAP_FIXED, fd, 0));
}

static void *memfd(void)
{
	return through_file(PAGE, 0);
}

static void *hugetlbfs(void)
{
	return through_file(HUGE_PAGE, MFD_HUGETLB);
}

static void *hugetlb(void)
{
	refill(second.code, HUGE_PAGE, second.code, DATA, ANONYMOUS | MAP_HUGETLB);
	return second.code;
}

/* As a server does. All work is in children, each of which is soon gone. */
static void *forking(void)
{
	segment();
	for (unsigned long i = 0; i < millions; i += 10) {
		if (!fork()) {
			millions = 10;
			run(second.code);
			_exit(0);
		}
		wait(NULL);
	}
	finish();
}

static __attribute__((noipa, aligned(PAGE), section("own_text"))) void own(
	void (*callee)(unsigned long), unsigned long turns)
{
	spin(turns);
	callee(turns);
	asm volatile("");
}

static void *program(void)
{
	refill(own, PAGE, own, DATA, ANONYMOUS);
	return own;
}

/* These two generate code where first() was. */
static void *generated(void)
{
	refill(first.code, PAGE, second.code, DATA, ANONYMOUS);
	return first.code;
}

static void *reused(void)
{
	dlclose(first.handle);
	return generated();
}

static const struct way {
	const char *name;
	void *(*prepare)(void);
} ways[] = {
	/* second() runs elsewhere; in `later`, after first() has run as long. */
	{ "over", over },
	{ "later", later },
	{ "fresh", fresh },
	{ "unloaded", unloaded },
	{ "keeping", keeping },
	{ "grown", grown },
	{ "outgrown", outgrown },
	{ "swapped", swapped },
	/* A copy runs in its place. Huge pages need a library that is aligned to one. */
	{ "anonymous", anonymous },
	{ "segment", segment },
	{ "shared", shared },
	{ "prepared", prepared },
	{ "memfd", memfd },
	{ "hugetlbfs", hugetlbfs },
	{ "hugetlb", hugetlb },
	{ "forking", forking },
	{ "program", program },
	/* What runs is no file's. */
	{ "generated", generated },
	{ "reused", reused },
};

static int find_text(struct dl_phdr_info *object, size_t size, void *context)
{
	struct library *library = context;

	(void)size;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *header = &object->dlpi_phdr[i];
		uintptr_t start = (object->dlpi_addr + header->p_vaddr) & -PAGE;
		size_t length = header->p_vaddr % PAGE + header->p_memsz;
		size_t offset = (uintptr_t)library->code - start;

		if (header->p_type == PT_LOAD && offset < length) {
			library->text = library->code - offset;
			library->text_size = (length + PAGE - 1) & -PAGE;
		}
	}
	return 0;
}

static void load(struct library *library, const char *path, const char *name)
{
	library->handle = dlopen(path, RTLD_NOW);
	library->code = library->handle ? dlsym(library->handle, name) : NULL;
	if (!library->code)
		errx(1, "%s", dlerror());
	dl_iterate_phdr(find_text, library);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 5 && i < sizeof(ways) / sizeof(*ways); i++) {
		void *code;

		if (strcmp(argv[2], ways[i].name) != 0)
			continue;
		setlinebuf(stdout);
		prctl(PR_SET_NAME, ways[i].name);
		millions = strtoul(argv[1], NULL, 10);
		load(&first, argv[3], "first");
		load(&second, argv[4], "second");
		code = ways[i].prepare();
		puts("ready");
		run(code);
		finish();
	}
	errx(2, "usage: moves MILLIONS HOW FIRST SECOND");
}
