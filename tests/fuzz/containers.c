// SPDX-License-Identifier: GPL-2.0-only
/* What the host says of containers and tasks: runtimes' state, cgroups, and the texts of /proc. */
#include <errno.h>
#include <fcntl.h>

#include "base/text.h"
#include "cgroup/cpu_quota.h"
#include "cgroup/cpu_usage.h"
#include "cgroup/layout.h"
#include "container/bolt.h"
#include "container/state.h"
#include "events/processor.h"
#include "procfs/proc.h"
#include "sampler/perf/proc.h"
#include "tests/fuzz/stand_ins.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define POD "pod2c48913c-b29f-11e7-9350-020968147796"
#define BUNDLES "/run/containerd/io.containerd.runtime.v2.task"
#define STORE "/containers/storage/overlay-containers"
#define CGROUPS "/sys/fs/cgroup"
#define TASK 5000000 /* above any that a kernel gives */
#define USER 1000
#define BOLT_PAGE 4096
#define MOST_PAGES 16
#define MOUNT_POINT_FIELD 4

/* A part that starts with one of these letters is that file. Kept inputs rely on the letters. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): each entry has its designator */
static const char *const files[128] = {
	['a'] = "/var/lib/docker/containers/" ID "/config.v2.json",
	['b'] = "/etc/docker/daemon.json",
	['c'] = BUNDLES "/moby/" ID "/config.json",
	['d'] = BUNDLES "/k8s.io/" ID "/config.json",
	['e'] = "/etc/containerd/config.toml",
	['f'] = "/run" STORE "/" ID "/userdata/config.json",
	['g'] = "/var/lib" STORE "/containers.json",
	['h'] = "/etc/containers/storage.conf",
	['i'] = "/etc/passwd",
	['j'] = "/home/u/.local/share" STORE "/volatile-containers.json",
	['k'] = BUNDLES "/tools/chosen/config.json",
	['l'] = "/data/containers/" ID "/config.v2.json",
	['A'] = "/proc/self/cgroup",
	['B'] = "/proc/self/mountinfo",
	['C'] = "/proc/5000000/cgroup",
	['D'] = CGROUPS "/a/cpu.max",
	['E'] = CGROUPS "/a/b/cpu.stat",
	['F'] = CGROUPS "/a/b/cpu.cfs_quota_us",
	['G'] = CGROUPS "/a/b/cpu.cfs_period_us",
	['H'] = CGROUPS "/a/b/cpuacct.usage",
	['I'] = "/proc/5000000/status",
	['J'] = "/proc/5000000/comm",
	['K'] = "/proc/5000000/maps",
	['L'] = "/proc/5000000/timens_offsets",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

/* Only root can give a file to USER, so only root gets to a rootless runtime's state. */
static void put_file(const char *path, struct cursor bytes)
{
	fuzz_write(path, bytes);
	REQUIRE(!strstr(path, "/home/") || !chown(path, USER, -1) || errno == EPERM ||
		errno == EINVAL);
}

static void remove_file(const char *path, struct cursor bytes)
{
	(void)bytes;
	unlink(path);
}

static void for_each_file(struct cursor parts, void (*use)(const char *path, struct cursor bytes))
{
	while (parts.left) {
		struct cursor part = fuzz_part(&parts);
		uint8_t letter = cursor_u8(&part);
		AUTO_FREE char *path = NULL;

		if (letter >= ARRAY_SIZE(files) || !files[letter])
			continue;
		path = xasprintf(STAND_IN_ROOT "%s", files[letter]);
		use(path, part);
	}
}

#define REQUIRE_TEXT(field) REQUIRE(memchr(field, 0, sizeof(field)))

/* A cgroup's path, and then files. */
static bool take_state(struct cursor in)
{
	AUTO_FREE char *typed = fuzz_text(&in), *path = cgroup_path_normalize(typed);
	AUTO_CLOSE int root = open(STAND_IN_ROOT, O_PATH | O_CLOEXEC);
	struct container container;
	bool is_known;

	for_each_file(in, put_file);
	is_known = container_look_up(root, path, USER, &container);
	for_each_file(in, remove_file);
	REQUIRE(container.path_length <= strlen(path));
	REQUIRE(container.pod_length <= strlen(path));
	REQUIRE(!is_known || (*container.id && *container.runtime && container.path_length));
	REQUIRE_TEXT(container.id);
	REQUIRE_TEXT(container.name);
	REQUIRE_TEXT(container.image);
	REQUIRE_TEXT(container.pod);
	return is_known && *container.name;
}

/* Each part is filled up to whole pages. */
static bool take_database(struct cursor in)
{
	AUTO_CLOSE int fd = fuzz_memory_file(cursor_over(NULL, 0));
	AUTO_FREE char *value = NULL;
	off_t size = 0;

	for (int page = 0; in.left && page < MOST_PAGES; page++) {
		struct cursor part = fuzz_part(&in);

		REQUIRE(pwrite(fd, part.position, part.left, size) == (ssize_t)part.left);
		size += (off_t)roundup(MAX(part.left, 1), BOLT_PAGE);
	}
	REQUIRE(!ftruncate(fd, size));
	value = bolt_get(fd, (const char *const[]){ "b", "k", NULL });
	return value;
}

static bool ends_name(const char *path, size_t length)
{
	return length <= strlen(path) && (!length || !path[length] || path[length] == '/');
}

static bool take_path(struct cursor in)
{
	AUTO_FREE char *path = fuzz_text(&in), *normal = cgroup_path_normalize(path);
	AUTO_FREE char *again = cgroup_path_normalize(normal);
	struct cgroup_layout layout = cgroup_layout_of(path);

	REQUIRE(!strcmp(normal, again) && *normal == '/' && !strstr(normal, "//"));
	REQUIRE(ends_name(path, layout.container_length) && ends_name(path, layout.pod_length));
	REQUIRE(!*layout.id == !layout.container_length);
	REQUIRE(!*layout.id ||
		memmem(path, layout.container_length, layout.id, CONTAINER_ID_LENGTH));
	container_may_be_at(path);
	for (unsigned int depth = cgroup_path_depth(normal); cgroup_path_ascend(again); depth--)
		REQUIRE(cgroup_path_depth(again) == depth - 1 && cgroup_path_below(normal, again));
	cpu_list_has(path, 3);
	return *layout.id;
}

/* A mount point is looked at, so it must have no dot, even in octal, that could lead out of the root. */
static bool stays_in_root(struct cursor parts)
{
	bool stays = true;

	while (parts.left) {
		AUTO_FREE char *text = fuzz_text(&parts);

		for (char *rest = *text == 'B' ? text + 1 : NULL; rest;) {
			CLEANUP(strings_deinit) struct strings fields = {};

			text_split(strsep(&rest, "\n"), " ", &fields);
			stays &= fields.count <= MOUNT_POINT_FIELD ||
				 !(strchr(fields.items[MOUNT_POINT_FIELD], '.') ||
				   strstr(fields.items[MOUNT_POINT_FIELD], "56"));
		}
	}
	return stays;
}

static bool read_quota(const struct cpu_trees *trees, char *path)
{
	struct cpu_throttling throttling;
	struct cpu_quota quota;
	struct cpu_usage usage;

	cpu_throttling_read(trees, path, &throttling);
	cpu_usage_of_cgroup(&trees->accounts, path, &usage);
	quota = cpu_quota_find(trees, path);
	REQUIRE(!quota.quota == !quota.period && !quota.quota == !*path);
	return quota.quota;
}

/* A path as the user types it, and then files. */
static bool take_tree(struct cursor in)
{
	AUTO_FREE char *typed = fuzz_text(&in), *parsed = NULL, *path = NULL;
	struct cpu_trees trees;
	bool has_quota;

	if (!stays_in_root(in))
		return false;
	for_each_file(in, put_file);
	cpu_trees_init(&trees, STAND_IN_ROOT);
	parsed = cgroup_tree_parse(&trees.limits, typed);
	REQUIRE(*parsed == '/');
	cgroup_tree_id(&trees.limits, parsed);
	path = cgroup_tree_path_of(&trees.limits, TASK);
	has_quota = path && read_quota(&trees, path);
	cpu_trees_deinit(&trees);
	for_each_file(in, remove_file);
	return has_quota;
}

struct listing {
	struct record_sink sink;
	size_t count;
};

static void check_mapping(struct record_sink *sink, const struct sampdrv_record *record)
{
	const struct sampdrv_mapping *mapping = (const void *)record;

	REQUIRE(!(record->size % 8) && mapping->path_offset < record->size);
	REQUIRE(memchr((const char *)record + mapping->path_offset, 0,
		       record->size - mapping->path_offset));
	container_of(sink, struct listing, sink)->count++;
}

static bool take_task(struct cursor in)
{
	struct listing listing = { { .sideband = check_mapping } };
	struct proc_task task;
	char name[16] = "";
	bool is_known;

	for_each_file(in, put_file);
	is_known = proc_read_task(TASK, &task);
	proc_read_name(TASK, name);
	REQUIRE_TEXT(name);
	proc_clock_offset(TASK);
	proc_yield_mappings(&(struct sampdrv_mapping){ .pid = TASK, .tid = TASK }, &listing.sink);
	for_each_file(in, remove_file);
	return is_known && listing.count;
}

/* With ' for ", which keeps JSON readable, and | for FUZZ_BREAK. */
static void sow(const char *text)
{
	CLEANUP(buffer_deinit) struct buffer seed = {};

	for (; *text; text++) {
		if (*text == '|')
			buffer_append(&seed, FUZZ_BREAK, strlen(FUZZ_BREAK));
		else
			buffer_append(&seed, *text == '\'' ? "\"" : text, 1);
	}
	fuzz_seed(fuzz_over(&seed));
}

#define KUBELET_LABELS                                                       \
	"'io.kubernetes.container.name':'db','io.kubernetes.pod.name':'pg'," \
	"'io.kubernetes.pod.namespace':'prod'"

static void sow_state(void)
{
	sow("/docker/" ID "|a{'Name':'/a','Config':{'Image':'pg','Labels':{" KUBELET_LABELS "}}}");
	sow("/system.slice/docker-" ID ".scope|b{'data-root':'/data'}|l{'Name':'/a'}");
	sow("/x/" ID "|c{'mounts':[{'source':'/data/containers/" ID "/hosts'}]}|l{'Name':'/a'}");
	sow("/kubepods/" POD "/" ID "|eroot = '/data'\n state='/run/containerd'|d{'annotations':{"
	    "'io.kubernetes.cri.container-type':'sandbox','io.kubernetes.cri.sandbox-name':'b',"
	    "'io.kubernetes.cri.sandbox-namespace':'a','io.kubernetes.cri.container-name':'c'}}");
	sow("/crio-" ID "|f{'annotations':{" KUBELET_LABELS
	    ",'io.kubernetes.cri-o.ImageName':'a'}}");
	sow("/libpod-" ID "|hgraphroot = '/var/lib/containers/storage'|g[{'id':'" ID "',"
	    "'names':['job'],'metadata':'{\\'image-name\\':\\'job:1\\'}'}]");
	sow("/user.slice/user-1000.slice/libpod-" ID ".scope|iu:x:1000:1::/home/u:/bin/sh\n"
	    "|j[{'id':'" ID "','names':['mine']}]");
	sow("/tools/chosen|k{'annotations':{'nerdctl/name':'web'}}");
	fuzz_words("\\u0000 \\ud800 null [] {} 1e999 /../ \"io.kubernetes.cri.image-name\"", " ");
}

/* Two meta pages, a branch, a leaf with the bucket "b", and that bucket's page with the key "k". */
static void sow_database(void)
{
	static const uint32_t pages[][22] = {
		{ 0, 0, 4, 0, 0xed0cdaed, 2, BOLT_PAGE, 0, 3, 0, 0, 0, 0, 0, 0, 0, 1 },
		{ 1, 0, 4, 0, 0xed0cdaed, 2, BOLT_PAGE, 0, 2, 0, 0, 0, 0, 0, 0, 0, 2 },
		{ 2, 0, 2 << 16 | 1, 0, 32, 1, 9, 0, 17, 1, 3, 0, 'a' | 'b' << 8 },
		{ 3, 0, 1 << 16 | 2, 0, 1, 19, 1, 16, 'b' << 24, 4 },
		{ 4, 0, 1 << 16 | 2, 0, 0, 16, 1, 1, 'k' | 'v' << 8 },
	};
	CLEANUP(buffer_deinit) struct buffer seed = {};

	for (size_t i = 0; i < ARRAY_SIZE(pages); i++) {
		buffer_append(&seed, pages[i], sizeof(pages[i]));
		buffer_append(&seed, FUZZ_BREAK, strlen(FUZZ_BREAK));
	}
	fuzz_seed(fuzz_over(&seed));
}

static void sow_paths(void)
{
	sow("/kubepods.slice/kubepods-burstable-" POD ".slice/cri-containerd-" ID ".scope/a");
	sow("/user.slice/user-1000.slice/./a/../libpod_parent/" ID "//system.slice:crio:" ID);
	sow("0-2,5/docker/" ID);
	fuzz_words("/.. /. / .scope .slice kubepods- libpod-payload- conmon- nerdctl- :", " ");
}

static void sow_trees(void)
{
	sow(CGROUPS
	    "/a/|A0::/\n|B1 0 0:1 / " CGROUPS " rw - cgroup2 cgroup2 rw\n|C0::/a/b\n"
	    "|D50000 100000\n|Eusage_usec 9\nnr_periods 4\nnr_throttled 2\nthrottled_usec 7\n");
	sow(CGROUPS
	    "/cpu/a|A3:cpu,cpuacct:/x\n0::/\n|B2 0 0:2 /a /sys/fs/cgroup/\\141 rw shared:1 - "
	    "cgroup cgroup rw,cpu,cpuacct\n|C3:cpu,cpuacct:/a/b\n|F20000\n|G100000\n|H5\n");
	sow("a|A0::/\n|B1 0 0:1 /../.. " CGROUPS " rw - cgroup2 none rw\n|C0::/../a\n|Dmax 100000");
	fuzz_words("/.. \\040 \\000 max -1 throttled_time", " ");
}

static void sow_tasks(void)
{
	sow("IName:\tapp\nTgid:\t7\nNStgid:\t7\t1\nNSpid:\t8\t2\nVmSize:\t4 kB\n|Japp\n"
	    "|K1000-2000 r-xp 00001000 fe:01 12   /bin/a\\012b (deleted)\n"
	    "3000-4000 rwxs 00000000 00:01 3 /memfd:x (deleted)\n5000-6000 r-xp 0 0:0 0 [vdso]\n"
	    "|Lmonotonic 5 100\nboottime 0 0\n");
}

/* All folders are there from the start, so that no input depends on an earlier one. */
void fuzz_prepare(void)
{
	for (size_t letter = 0; letter < ARRAY_SIZE(files); letter++) {
		for_each_file(cursor_over(&letter, 1), put_file);
		for_each_file(cursor_over(&letter, 1), remove_file);
	}
}

const struct fuzz_parser fuzz_parsers[] = {
	{ 's', "runtimes' state", take_state, sow_state },
	{ 'b', "bolt databases", take_database, sow_database },
	{ 'p', "cgroup paths", take_path, sow_paths },
	{ 't', "cgroup trees", take_tree, sow_trees },
	{ 'm', "tasks in /proc", take_task, sow_tasks },
	{},
};
