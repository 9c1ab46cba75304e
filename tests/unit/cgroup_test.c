// SPDX-License-Identifier: GPL-2.0-only
/* Cgroup paths in the forms that the runtimes and the kubelet give them, and finding the hierarchy. */
#include <string.h>

#include "cgroup/layout.h"
#include "cgroup/tree.h"
#include "tests/unit/container_host.h"
#include "tests/unit/unit.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OTHER "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
#define UID "2c48913c-b29f-11e7-9350-020968147796"
#define SLICE_UID "2c48913c_b29f_11e7_9350_020968147796"
#define SESSION "/user.slice/user-1000.slice/user@1000.service"

/* A cgroup is the pod's part, then the container's, then what lies inside. */
static const struct {
	const char *pod, *container, *inside, *runtime;
} forms[] = {
	{ "", "/docker/" ID, "", "docker" },
	{ "", "/system.slice/docker-" ID ".scope", "", "docker" },
	{ "", "/system.slice/docker-" ID ".scope", "/system.slice/cron.service", "docker" },
	{ "", "/docker/" ID, "/docker/" OTHER, "docker" },
	{ "", "/own-parent/" ID, "", "" },
	{ "", "/../" ID, "", "" },
	{ "", "/machine.slice/libpod-" ID ".scope", "/container", "podman" },
	{ "", "/libpod_parent/libpod-" ID, "", "podman" },
	{ "", "/libpod_parent/" OTHER "/libpod-" ID, "", "podman" },
	{ "", "/system.slice/web.service/libpod-payload-" ID, "", "podman" },
	{ "", SESSION "/user.slice/libpod-" ID ".scope", "/container", "podman" },
	{ "", "/system.slice/nerdctl-" ID ".scope", "", "containerd" },
	{ "/kubepods/pod" UID, "/" ID, "", "" },
	{ "/kubepods/burstable/pod" UID, "/" ID, "", "" },
	{ "/kubepods/besteffort/pod" UID, "/crio-" ID, "", "cri-o" },
	{ "/kubepods/burstable/pod6b1f3a9d0c2e4f5a8b7c6d5e4f3a2b1c", "/" ID, "", "" },
	{ "/kubepods.slice/kubepods-pod" SLICE_UID ".slice", "/cri-containerd-" ID ".scope", "",
	  "containerd" },
	{ "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" SLICE_UID ".slice",
	  "/crio-" ID ".scope", "/container", "cri-o" },
	{ "/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod" SLICE_UID ".slice",
	  "/docker-" ID ".scope", "", "docker" },
	{ "/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod" SLICE_UID ".slice",
	  "/cri-containerd-" ID ".scope", "", "containerd" },
	{ "",
	  "/system.slice/containerd.service/kubepods-burstable-pod" SLICE_UID
	  ".slice:cri-containerd:" ID,
	  "", "containerd" },
};

START_TEST(each_form_gives_its_container_and_pod)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		AUTO_FREE char *path = xasprintf("%s%s%s", forms[i].pod, forms[i].container,
						 forms[i].inside);
		struct cgroup_layout layout = cgroup_layout_of(path);

		ck_assert_msg(!strcmp(layout.id, ID), "no container in %s", path);
		ck_assert_str_eq(layout.runtime, forms[i].runtime);
		ck_assert_str_eq(path + layout.container_length, forms[i].inside);
		ck_assert_uint_eq(layout.pod_length, strlen(forms[i].pod));
		ck_assert_uint_eq(layout.user, strstr(path, SESSION) ? 1000 : 0);
	}
}

START_TEST(monitors_and_services_are_no_containers)
{
	static const char *const paths[] = {
		"",
		"/",
		"/docker",
		"/system.slice/docker.service",
		"/docker/" ID "0",
		"/docker/0" ID,
		"/machine.slice/libpod-conmon-" ID ".scope",
		"/libpod_parent/" ID "/conmon",
		"/kubepods/pod" UID "/crio-conmon-" ID,
		"/system.slice/run-docker-netns-" ID ".mount",
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		ck_assert_msg(!*cgroup_layout_of(paths[i]).id, "a container in %s", paths[i]);
}

static void assert_text(char *text, const char *expected)
{
	ck_assert_pstr_eq(text, expected);
	free(text);
}

START_TEST(paths_are_compared_by_whole_names)
{
	assert_text(cgroup_path_normalize(""), "/");
	assert_text(cgroup_path_normalize("a//b/./c/../"), "/a/b");
	assert_text(cgroup_path_normalize("/a/.."), "/");
	assert_text(cgroup_path_normalize("/a/../../../b"), "/../../b");
	ck_assert_pstr_eq(cgroup_path_below("/a/b", "/a"), "/b");
	ck_assert_pstr_eq(cgroup_path_below("/a", "/"), "/a");
	ck_assert_pstr_eq(cgroup_path_below("/", "/"), "");
	ck_assert_pstr_eq(cgroup_path_below("/ab", "/a"), NULL);
}

START_TEST(version_1_is_the_hierarchy_of_perf_event)
{
	struct cgroup_tree tree;

	host_write("/proc/self/cgroup", "5:cpu,cpuacct:/a\n4:perf_event:/b\n0::/c\n");
	host_write("/proc/7/cgroup", "0::/c\n4:net_cls,perf_event:/with:colon\n");
	host_write("/proc/self/mountinfo",
		   "1 0 0:1 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
		   "2 0 0:2 / /sys/fs/cgroup/cpu rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
		   "3 0 0:3 /b /mnt/part rw - cgroup cgroup rw,perf_event\n"
		   "4 0 0:3 / /mnt/perf\\040events rw shared:10 - cgroup cgroup rw,perf_event\n");
	host_directory("/sys/fs/cgroup/unified");
	host_directory("/sys/fs/cgroup/cpu");
	host_directory("/mnt/part");
	host_directory("/mnt/perf events");
	cgroup_tree_init(&tree, host_root());
	ck_assert_uint_eq(cgroup_tree_id(&tree, "/b"), 0);
	host_directory("/mnt/perf events/b");
	ck_assert_uint_ne(cgroup_tree_id(&tree, "/b"), 0);
	assert_text(cgroup_tree_path_of(&tree, 7), "/with:colon");
	assert_text(cgroup_tree_parse(&tree, "/sys/fs/cgroup/cpu/docker/x/"), "/docker/x");
	cgroup_tree_deinit(&tree);
}

START_TEST(a_mount_from_outside_the_namespace_shows_where_that_lies)
{
	struct cgroup_tree tree;

	host_write("/proc/self/ns/cgroup", "%s", "");
	host_write("/proc/self/cgroup", "0::/inner\n");
	host_write("/proc/7/cgroup", "0::/../other\n");
	host_write("/proc/self/mountinfo", "1 0 0:1 /../.. /host rw - cgroup2 cgroup2 rw\n");
	host_write("/host/docker/other/inner/cgroup.procs", "%d\n", getpid() + 1);
	host_write("/host/docker/own/inner/cgroup.procs", "0\n%d\n", getpid());
	cgroup_tree_init(&tree, host_root());
	ck_assert(!tree.is_relative);
	assert_text(cgroup_tree_path_of(&tree, 7), "/docker/other");
	ck_assert_uint_eq(cgroup_tree_id(&tree, "/docker"), host_directory("/host/docker"));
	cgroup_tree_deinit(&tree);
}

UNIT_MAIN("cgroup", each_form_gives_its_container_and_pod, monitors_and_services_are_no_containers,
	  paths_are_compared_by_whole_names, version_1_is_the_hierarchy_of_perf_event,
	  a_mount_from_outside_the_namespace_shows_where_that_lies)
