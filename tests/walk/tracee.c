// SPDX-License-Identifier: GPL-2.0-only
#include "tests/walk/tracee.h"

#include <fcntl.h>
#include <sys/uio.h>

#include "tests/unit/unit.h"
#include "unwind/compile.h"

struct file {
	struct file *next;
	char *path;
	struct buffer table;
	struct module module;
};

static size_t read_memory(void *buffer, uint64_t address, size_t size)
{
	ssize_t count = process_vm_readv(tracee.pid, &(struct iovec){ buffer, size }, 1,
					 &(struct iovec){ (void *)address, size }, 1, 0);

	return MAX(count, 0);
}

struct tracee tracee = { .subject = { .code = { subject_find, subject_look_ahead },
				      .read = read_memory } };

static void open_object(struct object *object, const char *path, const struct range *range)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t size = range->end - range->start;
	void *bytes;

	if (strcmp(path, "[vdso]") != 0) {
		ck_assert_msg(object_init(object, fd), "cannot open %s", path);
		return;
	}
	bytes = xcalloc(1, size);
	ck_assert(object_init_memory(object, bytes, read_memory(bytes, range->start, size)));
}

static struct module *module_of(const char *path, const struct range *range)
{
	static struct file *files;
	struct object object;
	struct file *file;

	for (file = files; file; file = file->next)
		if (!strcmp(file->path, path))
			return &file->module;
	file = xmemdup(&(struct file){ files, xstrdup(path) }, sizeof(*file));
	files = file;
	open_object(&object, path, range);
	unwind_compile(&object, &file->table);
	object_deinit(&object);
	module_init(&file->module, &file->table);
	return &file->module;
}

static void read_ranges(void)
{
	AUTO_FREE char *name = xasprintf("/proc/%d/maps", tracee.pid);
	AUTO_FCLOSE FILE *maps = fopen(name, "re");
	char line[PATH_MAX + 128], path[PATH_MAX], mode[5];
	static struct sampdrv_row no_rule;
	static struct module generated;
	struct range range;

	generated = (struct module){ unwind_table_none, &no_rule, 1 };
	tracee.subject.ranges.count = 0;
	while (fgets(line, sizeof(line), maps)) {
		*path = 0;
		if (sscanf(line, "%lx-%lx %4s %lx %*s %*s %4095[^\n]", &range.start, &range.end,
			   mode, &range.offset, path) < 4 ||
		    mode[2] != 'x' || !strcmp(path, "[vsyscall]"))
			continue;
		range.module = *path ? module_of(path, &range) : &generated;
		vector_push(&tracee.subject.ranges, range);
	}
	tracee.subject.salt += 0x123456789abcdef1;
}

/* Results must not depend on which debug packages are installed. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)path, (void)link, (void)checksum;
	(void)found;
	return -1;
}

void tracee_read_mappings(void)
{
	static const Dwfl_Callbacks callbacks = { dwfl_linux_proc_find_elf, find_no_debug_file };

	read_ranges();
	dwfl_end(tracee.dwfl);
	tracee.dwfl = dwfl_begin(&callbacks);
	ck_assert(!dwfl_linux_proc_report(tracee.dwfl, tracee.pid) &&
		  !dwfl_report_end(tracee.dwfl, NULL, NULL) &&
		  !dwfl_linux_proc_attach(tracee.dwfl, tracee.pid, true));
}

/* libdw calls both a signal trampoline and the code that was interrupted activations. */
static int take_frame(Dwfl_Frame *frame, void *context)
{
	struct unwind_frames *frames = context;
	bool activation;
	Dwarf_Addr pc;

	if (frames->depth == SAMPDRV_MAX_USER_DEPTH || !dwfl_frame_pc(frame, &pc, &activation))
		return DWARF_CB_ABORT;
	frames->addresses[frames->depth++] = pc - !activation;
	return DWARF_CB_OK;
}

void tracee_ask_libdw(pid_t tid, struct unwind_frames *frames)
{
	frames->depth = 0;
	dwfl_getthread_frames(tracee.dwfl, tid, take_frame, frames);
}

bool tracee_has_cfi(uint64_t address)
{
	AUTO_FREE Dwarf_Frame *frame = NULL;
	Dwarf_Addr bias = 0;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(dwfl_addrmodule(tracee.dwfl, address), &bias);

	return cfi && !dwarf_cfi_addrframe(cfi, address - bias, &frame);
}

static const char *section_at(Dwfl_Module *module, Dwarf_Addr address)
{
	Dwarf_Addr bias;
	Elf_Scn *section = dwfl_module_address_section(module, &address, &bias);
	Elf *elf = dwfl_module_getelf(module, &bias);
	GElf_Shdr header;
	size_t names;

	if (!section || !gelf_getshdr(section, &header) || elf_getshdrstrndx(elf, &names))
		return "?";
	return elf_strptr(elf, names, header.sh_name);
}

char *tracee_describe(uint64_t address)
{
	Dwfl_Module *module = dwfl_addrmodule(tracee.dwfl, address);
	const char *path;
	Dwarf_Addr start;

	if (!module)
		return xasprintf("%#lx", address);
	path = dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);
	return xasprintf("%#lx in %s %s %s ", address - start, path, section_at(module, address),
			 dwfl_module_addrname(module, address) ?: "?");
}
