// SPDX-License-Identifier: GPL-2.0-only
/* Naming and selecting containers, on state files in the forms that the runtimes write. */
#include "container/containers.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "container/bolt.h"
#include "tests/unit/container_host.h"
#include "tests/unit/unit.h"

#define TAIL "0123456789abcdef0123456789abcdef0123456789abcdef0123456789ab"
#define A "aaa1" TAIL
#define B "aaa2" TAIL
#define C "ccc3" TAIL
#define CGROUPS "/sys/fs/cgroup"
#define BUNDLES "/run/containerd/io.containerd.runtime.v2.task"
#define STORE "/containers/storage/overlay-containers"
#define POD "/kubepods/burstable/pod2c48913c-b29f-11e7-9350-020968147796"
#define OTHER_POD "/kubepods.slice/kubepods-pod3d59024d_b29f_11e7_9350_020968147796.slice"

static struct containers *containers;

static void begin(void)
{
	host_write("/proc/self/cgroup", "0::/\n");
	host_write("/proc/self/mountinfo", "1 0 0:1 / " CGROUPS " rw - cgroup2 cgroup2 rw\n");
	host_directory(CGROUPS);
	containers = containers_create(host_root());
}

static uint64_t make_cgroup(const char *path)
{
	AUTO_FREE char *directory = xasprintf(CGROUPS "%s", path);

	return host_directory(directory);
}

static void write_docker(const char *data_root, const char *id, const char *name)
{
	AUTO_FREE char *file = xasprintf("%s/containers/%s/config.v2.json", data_root, id);

	host_write(file, "{'Image': 'sha256:1', 'Name': '/%s', 'Config': {'Image': 'redis:7'}}",
		   name);
}

static void run_docker(const char *id, const char *name)
{
	AUTO_FREE char *path = xasprintf("/docker/%s", id);

	write_docker("/var/lib/docker", id, name);
	make_cgroup(path);
}

static void run_cri(const char *path, const char *id, const char *namespace, const char *name)
{
	AUTO_FREE char *file = xasprintf(BUNDLES "/k8s.io/%s/config.json", id);

	host_write(file,
		   "{'process': {'rlimits': [{'hard': 18446744073709551615}]}, 'annotations': {"
		   "'io.kubernetes.cri.container-type': 'container',"
		   "'io.kubernetes.cri.container-name': '%s',"
		   "'io.kubernetes.cri.image-name': 'nginx:1',"
		   "'io.kubernetes.cri.sandbox-namespace': '%s',"
		   "'io.kubernetes.cri.sandbox-name': 'web-0'}}",
		   name, namespace);
	make_cgroup(path);
}

static void learn(uint64_t id, const char *path)
{
	struct {
		struct sampdrv_cgroup cgroup;
		char path[512];
	} record = { { .id = id, .path_offset = sizeof(record.cgroup) } };

	snprintf(record.path, sizeof(record.path), "%s", path);
	containers_learn(containers, &record.cgroup);
}

/* @expected is RUNTIME|ID|POD|NAME|IMAGE. */
static void assert_description(const struct result_cgroup *cgroup, const char *expected)
{
	AUTO_FREE char *text = NULL;

	ck_assert_ptr_nonnull(cgroup);
	text = xasprintf("%s|%s|%s|%s|%s", cgroup->runtime, cgroup->container_id, cgroup->pod,
			 cgroup->container_name, cgroup->image);
	ck_assert_str_eq(text, expected);
}

static void assert_named(const char *path, const char *expected)
{
	uint64_t id = make_cgroup(path);

	learn(id, path);
	containers_describe(containers, id);
	containers_finish(containers);
	assert_description(containers_describe(containers, id), expected);
}

static void await_resolver(void)
{
	ck_assert_int_eq(poll(&(struct pollfd){ containers_fd(containers), POLLIN, 0 }, 1, 10000),
			 1);
}

static void assert_target(const char *expected)
{
	const char *path;

	while (!(path = containers_next_target(containers)) && expected)
		await_resolver();
	ck_assert_pstr_eq(path, expected);
}

static void assert_refused(enum container_selector selector, const char *text, const char *cause,
			   const char *remedy)
{
	struct error *error = containers_select(containers, selector, text);

	ck_assert_msg(error, "'%s' was accepted", text);
	ck_assert_msg(strstr(error->remedy, remedy), "the remedy is: %s", error->remedy);
	assert_error(error, cause);
}

START_TEST(docker_is_found_under_any_data_root)
{
	begin();
	write_docker("/var/lib/docker", A, "usual");
	write_docker("/configured", B, "configured");
	host_write("/etc/docker/daemon.json", "{'data-root': '/configured'}");
	write_docker("/by/option", C, "by-option");
	host_write(BUNDLES "/moby/" C "/config.json",
		   "{'mounts': [{'source': 'proc'}, {'source': '/by/option/containers/" C
		   "/hosts'}]}");
	assert_named("/system.slice/docker-" A ".scope/init.scope", "docker|" A "||usual|redis:7");
	assert_named("/docker/" B, "docker|" B "||configured|redis:7");
	assert_named("/own-parent/" C, "docker|" C "||by-option|redis:7");
	assert_named("/system.slice/docker.service", "||||");
	ck_assert_ptr_null(containers_describe(containers, 1));
}

START_TEST(pods_are_named_under_each_runtime)
{
	begin();
	run_cri(POD "/" A, A, "shop", "nginx");
	host_write("/run" STORE "/" B "/userdata/config.json",
		   "{'annotations': {'io.kubernetes.container.name': 'app',"
		   "'io.kubernetes.pod.name': 'api', 'io.kubernetes.pod.namespace': 'prod',"
		   "'io.kubernetes.cri-o.ImageName': 'app:2'}}");
	host_write("/var/lib/docker/containers/" C "/config.v2.json",
		   "{'Name': '/k8s_db_pg_prod_1_0', 'Config': {'Image': 'pg', 'Labels': {"
		   "'io.kubernetes.container.name': 'db', 'io.kubernetes.pod.name': 'pg',"
		   "'io.kubernetes.pod.namespace': 'prod'}}}");
	host_write(
		"/run/k3s/containerd/io.containerd.runtime.v2.task/k8s.io/dddd" TAIL "/config.json",
		"{'annotations': {'io.kubernetes.cri.container-type': 'sandbox',"
		"'io.kubernetes.cri.sandbox-namespace': 'a', 'io.kubernetes.cri.sandbox-name': 'b'}}");
	assert_named(POD "/" A, "containerd|" A "|shop/web-0|nginx|nginx:1");
	assert_named(OTHER_POD "/crio-" B ".scope/container", "cri-o|" B "|prod/api|app|app:2");
	assert_named(OTHER_POD "/crio-conmon-" B ".scope", "||||");
	assert_named(OTHER_POD "/docker-" C ".scope", "docker|" C "|prod/pg|db|pg");
	assert_named(POD "/dddd" TAIL, "containerd|dddd" TAIL "|a/b|POD|");
}

START_TEST(podman_nerdctl_and_ctr_are_named)
{
	begin();
	host_write("/etc/containers/storage.conf", "# graphroot = '/no'\ngraphroot = '/big'\n");
	host_write("/big/vfs-containers/volatile-containers.json",
		   "[{'id': '" C "'}, {'id': '" A "', 'names': ['job'],"
		   "'metadata': '{\\'image-name\\': \\'localhost/job:1\\'}'}]");
	host_write(BUNDLES "/default/" B "/config.json",
		   "{'annotations': {'nerdctl/name': 'web'}}");
	host_write(BUNDLES "/tools/chosen/config.json", "{}");
	assert_named("/machine.slice/libpod-" A ".scope", "podman|" A "||job|localhost/job:1");
	assert_named("/default/" B, "containerd|" B "||web|");
	assert_named("/tools/chosen/inner", "containerd|tools/chosen||chosen|");
	assert_named("/default/chosen", "||||");
}

START_TEST(a_user_has_own_containers_and_cannot_pass_for_the_system)
{
	uid_t user = getuid() ?: 1000;
	const char *list = "/home/u/.local/share" STORE "/containers.json";
	AUTO_FREE char *own = xasprintf("/user.slice/user-%u.slice/libpod-" A ".scope", user);
	AUTO_FREE char *forged = xasprintf("/user.slice/user-%u.slice/docker-" B ".scope", user);

	begin();
	host_write("/etc/passwd", "u:x:%u:1::/home/u:/bin/sh\n", user);
	host_write(list, "[{'id': '" A "', 'names': ['mine']}]");
	ck_assert(!chown(host_path(list), user, -1));
	run_docker(B, "database");
	assert_named(own, "podman|" A "||mine|");
	assert_named(forged, "docker|" B "|||");
}

START_TEST(state_that_is_not_what_it_should_be_leaves_the_id)
{
	begin();
	host_write("/var/lib/docker/containers/" A "/config.v2.json", "{'Name': ['x'], 'Con");
	host_directory("/var/lib/docker/containers/" B);
	ck_assert(!mkfifo(host_path("/var/lib/docker/containers/" B "/config.v2.json"), 0644));
	write_docker("/var/lib/docker", C, "huge");
	ck_assert(
		!truncate(host_path("/var/lib/docker/containers/" C "/config.v2.json"), 1L << 32));
	host_write("/var/lib" STORE "/containers.json", "[1, null, {'id': 2}, []]");
	assert_named("/docker/" A, "docker|" A "|||");
	assert_named("/docker/" B, "docker|" B "|||");
	assert_named("/docker/" C, "docker|" C "|||");
}

START_TEST(a_job_is_named_though_its_state_is_gone_before_the_first_record)
{
	begin();
	assert_named("/docker", "||||");
	run_docker(A, "brief");
	await_resolver();
	ck_assert(!unlink(host_path("/var/lib/docker/containers/" A "/config.v2.json")));
	ck_assert(!rmdir(host_path(CGROUPS "/docker/" A)));
	learn(7, "/docker/" A);
	assert_description(containers_describe(containers, 7), "docker|" A "|||");
	containers_finish(containers);
	assert_description(containers_poll(containers), "docker|" A "||brief|redis:7");
	ck_assert_ptr_null(containers_poll(containers));
}

static pid_t resolver(void)
{
	AUTO_FREE char *children = file_read_text("/proc/self/task/%d/children", getpid());

	ck_assert(children && *children);
	return (pid_t)strtol(children, NULL, 10);
}

START_TEST(a_resolver_that_hangs_is_replaced_and_costs_one_name)
{
	const struct result_cgroup *news;
	uint64_t start;

	begin();
	run_docker(A, "lost");
	run_docker(B, "found");
	assert_named("/docker", "||||");
	kill(resolver(), SIGSTOP);
	start = clock_now();
	learn(7, "/docker/" A);
	learn(8, "/docker/" B);
	containers_describe(containers, 7);
	containers_describe(containers, 8);
	containers_finish(containers);
	ck_assert_uint_lt(clock_now() - start, 4 * SECOND);
	while (!(news = containers_poll(containers)))
		clock_sleep(20 * MILLISECOND);
	assert_description(news, "docker|" B "||found|redis:7");
}

START_TEST(so_is_one_that_crashes)
{
	const struct result_cgroup *news;

	begin();
	run_docker(A, "lost");
	run_docker(B, "found");
	assert_named("/docker", "||||");
	kill(resolver(), SIGSTOP);
	learn(7, "/docker/" A);
	learn(8, "/docker/" B);
	containers_describe(containers, 7);
	containers_describe(containers, 8);
	kill(resolver(), SIGKILL);
	while (!(news = containers_poll(containers)))
		clock_sleep(MILLISECOND);
	assert_description(news, "docker|" B "||found|redis:7");
}

START_TEST(a_container_is_selected_by_name_or_id)
{
	begin();
	run_docker(A, "web");
	run_docker(B, "ccc");
	run_docker(C, "cache");
	assert_refused(SELECT_CONTAINER, "wbe", "no running container", "of: web (aaa101234567), ");
	assert_refused(SELECT_CONTAINER, "", "no running container", "cache");
	assert_refused(SELECT_CONTAINER, "aaa", "ambiguous: 2", "ccc (aaa201234567)");
	assert_target(NULL);
	assert_ok(containers_select(containers, SELECT_CONTAINER, "/web"));
	assert_ok(containers_select(containers, SELECT_CONTAINER, "docker://" A));
	assert_ok(containers_select(containers, SELECT_CONTAINER, "ccc"));
	assert_target("/docker/" A);
	assert_target("/docker/" B);
	assert_target(NULL);
	assert_ok(containers_select(containers, SELECT_CONTAINER, "ccc3"));
	assert_target("/docker/" C);
}

START_TEST(a_name_is_followed_until_the_driver_is_full)
{
	begin();
	run_docker(A, "web");
	assert_ok(containers_select(containers, SELECT_CONTAINER, "web"));
	assert_target("/docker/" A);
	run_docker(B, "another");
	for (int i = 1; i < SAMPDRV_MAX_CGROUPS; i++) {
		AUTO_FREE char *path = xasprintf("/docker/%04x" TAIL, i);

		run_docker(path + strlen("/docker/"), "web");
		assert_target(path);
	}
	ck_assert_ptr_null(containers_note(containers));
	run_docker(C, "web");
	await_resolver();
	assert_target(NULL);
	ck_assert_ptr_nonnull(containers_note(containers));
}

START_TEST(a_pod_is_selected_whole_and_followed)
{
	const char *next = "/kubepods/pod4e6a135e-b29f-11e7-9350-020968147796";
	AUTO_FREE char *member = xasprintf("%s/dddd" TAIL, next);

	begin();
	run_cri(POD "/" A, A, "shop", "nginx");
	run_cri(POD "/" B, B, "shop", "proxy");
	run_cri(OTHER_POD "/cri-containerd-" C ".scope", C, "test", "nginx");
	assert_refused(SELECT_POD, "shop/web", "no running pod", "shop/web-0, test/web-0");
	assert_refused(SELECT_POD, "web-0", "ambiguous", "shop/web-0, test/web-0");
	assert_refused(SELECT_CONTAINER, "nginx", "ambiguous", "test/web-0/nginx (ccc301234567)");
	assert_ok(containers_select(containers, SELECT_POD, "shop/web-0"));
	assert_ok(containers_select(containers, SELECT_CONTAINER, "test/web-0/nginx"));
	assert_target(POD);
	assert_target(OTHER_POD "/cri-containerd-" C ".scope");
	run_cri(member, "dddd" TAIL, "shop", "init");
	assert_target(next);
	assert_target(NULL);
}

START_TEST(a_cgroup_is_selected_by_path_and_shown_by_it)
{
	begin();
	make_cgroup("/jobs/one");
	make_cgroup("/jobs/two");
	assert_refused(SELECT_CGROUP, "/jobs/tow/x", "no cgroup", "/jobs/two, /jobs/one");
	assert_refused(SELECT_CGROUP, "../x", "not the path", "/proc/PID/cgroup");
	assert_ok(containers_select(containers, SELECT_CGROUP, CGROUPS "/jobs/one//"));
	assert_ok(containers_select(containers, SELECT_CGROUP, "jobs/one"));
	assert_target("/jobs/one");
	assert_target(NULL);
	assert_named("/jobs/one/inner", "cgroup||||");
	assert_named("/jobs/two", "||||");
}

START_TEST(in_a_cgroup_namespace_a_record_shows_where_paths_start)
{
	host_write("/proc/self/ns/cgroup", "%s", "");
	begin();
	write_docker("/var/lib/docker", A, "outer");
	make_cgroup("/work");
	assert_ok(containers_select(containers, SELECT_CGROUP, CGROUPS "/work"));
	learn(7, "/elsewhere/work");
	assert_target(NULL);
	learn(make_cgroup("/shell"), "/docker/" A "/shell");
	assert_target("/docker/" A "/work");
	containers_describe(containers, make_cgroup("/shell"));
	containers_finish(containers);
	/* The name may have come before it was asked for, and is then no news. */
	containers_poll(containers);
	assert_description(containers_describe(containers, make_cgroup("/shell")),
			   "docker|" A "||outer|redis:7");
}

START_TEST(only_cgroups_that_are_long_gone_are_forgotten)
{
	uint64_t idle, start = clock_now();

	begin();
	idle = make_cgroup("/idle");
	learn(idle, "/idle");
	learn(7, "/gone");
	while (clock_now() - start < 11 * SECOND) {
		containers_poll(containers);
		clock_sleep(20 * MILLISECOND);
	}
	ck_assert_ptr_nonnull(containers_describe(containers, idle));
	ck_assert_ptr_null(containers_describe(containers, 7));
}

/* A branch, then a leaf with the bucket "b", which lies inline and has the key "k". */
static const uint32_t database[4][1024] = {
	{ 0, 0, 4, 0, 0xed0cdaed, 2, 4096, 0, 9, 0, 0, 0, 0, 0, 0, 0, 1 },
	{ 1, 0, 4, 0, 0xed0cdaed, 2, 4096, 0, 2, 0, 0, 0, 0, 0, 0, 0, 2 },
	{ 2, 0, 3 << 16 | 1, 0, 48, 1, 9, 0, 33, 1, 3, 0, 18, 1, 9, 0, 'a' | 'b' << 8 | 'c' << 16 },
	{ 3, 0, 1 << 16 | 2, 0, 1,	     19, 1, 50, 'b' << 24, 0, 0,
	  0, 0, 0,	     0, 1 << 16 | 2, 0,	 0, 16, 1,	   1, 'k' | 'v' << 8 },
};

START_TEST(a_database_is_read_and_no_damage_to_it_does_harm)
{
	const char *const keys[] = { "b", "k", NULL };
	AUTO_CLOSE int fd = open(host_path("/meta.db"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	AUTO_FREE char *value = NULL;

	ck_assert(!file_write_all(fd, database, sizeof(database)));
	value = bolt_get(fd, keys);
	ck_assert_pstr_eq(value, "v");
	ck_assert_ptr_null(bolt_get(fd, (const char *[]){ "b", "l", NULL }));
	ck_assert_ptr_null(bolt_get(fd, (const char *[]){ "b", NULL }));
	for (off_t place = 0; place < 4L * 96; place++) {
		off_t offset = place / 96 * 4096 + place % 96;
		const uint8_t bytes[] = { 0, 2, 0xff, ((const uint8_t *)database)[offset] };

		for (size_t i = 0; i < sizeof(bytes); i++) {
			ck_assert_int_eq(pwrite(fd, &bytes[i], 1, offset), 1);
			free(bolt_get(fd, keys));
		}
	}
}

UNIT_MAIN("containers", docker_is_found_under_any_data_root, pods_are_named_under_each_runtime,
	  podman_nerdctl_and_ctr_are_named,
	  a_user_has_own_containers_and_cannot_pass_for_the_system,
	  state_that_is_not_what_it_should_be_leaves_the_id,
	  a_job_is_named_though_its_state_is_gone_before_the_first_record,
	  a_resolver_that_hangs_is_replaced_and_costs_one_name, so_is_one_that_crashes,
	  a_container_is_selected_by_name_or_id, a_name_is_followed_until_the_driver_is_full,
	  a_pod_is_selected_whole_and_followed, a_cgroup_is_selected_by_path_and_shown_by_it,
	  in_a_cgroup_namespace_a_record_shows_where_paths_start,
	  only_cgroups_that_are_long_gone_are_forgotten,
	  a_database_is_read_and_no_damage_to_it_does_harm)
