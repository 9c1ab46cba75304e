// SPDX-License-Identifier: GPL-2.0-only
#include "disturbances.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine.h"
#include "stress.h"
#include "tests/workloads/spin.h"

#define CGROUPS "/sys/fs/cgroup/stress"
#define VGA_MEMORY 0xa0000
#define COUNT_BRANCHES 0x4100c4 /* enabled, in user mode, with no interrupt */

static void *work_briefly(void *unused)
{
	prctl(PR_SET_NAME, "brief");
	spin(TURNS_PER_MILLION / 10);
	return unused;
}

static void start_threads(void)
{
	pthread_t threads[4];

	for (size_t i = 0; i < COUNT_OF(threads); i++)
		expect(!pthread_create(&threads[i], NULL, work_briefly, NULL));
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		pthread_join(threads[i], NULL);
}

static void *become_idler(void *unused)
{
	execl("/proc/self/exe", "stress", "nothing", NULL);
	err(1, "exec from a thread");
	return unused;
}

/* One execs from its main thread, and one from another, which takes over the main thread's id. */
static void start_programs(void)
{
	pid_t first = spawn_idler(), second = fork();
	pthread_t thread;

	if (!second) {
		expect(!pthread_create(&thread, NULL, become_idler, NULL));
		pause();
	}
	await_success(first);
	await_success(second);
}

/* Now and then, more than the driver keeps track of for one process. */
static void map_code(void)
{
	size_t count = one_in(50) ? 1100 : 8;
	char *area = mmap(NULL, 2 * count * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int files[] = { open("/proc/self/exe", O_RDONLY), memfd_create("code", 0), -1 };

	expect(area != MAP_FAILED && files[0] >= 0 && files[1] >= 0);
	for (size_t i = 0; i < count; i++) {
		int fd = random_item(files);

		expect(mmap(area + 2 * i * PAGE, PAGE, PROT_READ | PROT_EXEC,
			    MAP_FIXED | (fd < 0 ? MAP_ANONYMOUS : 0) |
				    (one_in(2) ? MAP_SHARED : MAP_PRIVATE),
			    fd, 0) != MAP_FAILED);
	}
	expect(!mprotect(area, 2 * count * PAGE, PROT_READ | PROT_EXEC));
	mremap(area, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, area + 2 * PAGE);
	munmap(area + PAGE, (2 * count - 1) * PAGE);
	close(files[0]);
	close(files[1]);
}

/* Whoever touches it waits for an answer that never comes. */
static uint64_t map_unanswered_memory(void)
{
	void *area = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register range = { { (uintptr_t)area, PAGE }, UFFDIO_REGISTER_MODE_MISSING };
	int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC);

	expect(!ioctl(fd, UFFDIO_API, &(struct uffdio_api){ UFFD_API }));
	expect(!ioctl(fd, UFFDIO_REGISTER, &range));
	return (uintptr_t)area;
}

static uint64_t map_device_memory(void)
{
	void *area = mmap(NULL, 16 * PAGE, PROT_READ, MAP_SHARED, open("/dev/mem", O_RDONLY),
			  VGA_MEMORY);

	expect(area != MAP_FAILED);
	return (uintptr_t)area;
}

/* It runs, and enters the kernel, with its stack and frame pointers where no stack is. */
static void run_on_wild_stacks(void)
{
	static uint64_t pointers[] = { 0,
				       0,
				       0,
				       0x7ffffffffffc,
				       0x8000000000000000,
				       0xffffffff81000000,
				       0xffffffffff600000,
				       UINT64_MAX };
	uint64_t turns = 50, pointer;

	if (!pointers[0]) {
		pointers[0] = map_unanswered_memory();
		pointers[1] = map_device_memory();
	}
	pointer = random_item(pointers);
	asm volatile("mov %%rsp, %%r12; mov %%rbp, %%r13; mov %1, %%rsp; mov %1, %%rbp\n"
		     "1: mov $2000, %%ecx; 2: dec %%ecx; jnz 2b\n"
		     "mov %2, %%eax; syscall; dec %0; jnz 1b\n"
		     "mov %%r12, %%rsp; mov %%r13, %%rbp"
		     : "+b"(turns)
		     : "d"(pointer), "i"(SYS_sched_yield)
		     : "rax", "rcx", "r11", "r12", "r13", "cc");
}

static _Noreturn void be_container(const char *cgroup)
{
	expect(put_text("0", "%s/cgroup.procs", cgroup));
	expect(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	expect(!mount("none", "/mnt", "tmpfs", 0, NULL));
	expect(!mkdir("/mnt/upper", 0700) && !mkdir("/mnt/work", 0700));
	expect(!mount("none", "/mnt", "overlay", 0,
		      "lowerdir=/usr/local/bin,upperdir=/mnt/upper,workdir=/mnt/work"));
	expect(!unshare(CLONE_NEWCGROUP) && !chroot("/mnt"));
	execl("/stress", "stress", "nothing", NULL);
	err(1, "exec in a container");
}

/* What a runtime does, without its cost: a cgroup with a quota, namespaces and an overlay. */
static void run_container(void)
{
	char cgroup[64];
	pid_t child;

	snprintf(cgroup, sizeof(cgroup), CGROUPS "/%d-%lu", getpid(), random_below(2));
	mkdir(CGROUPS, 0755);
	expect(put_text("+cpu", CGROUPS "/../cgroup.subtree_control") &&
	       put_text("+cpu", CGROUPS "/cgroup.subtree_control"));
	expect(!mkdir(cgroup, 0755) && put_text("50000 100000", "%s/cpu.max", cgroup));
	child = (pid_t)syscall(SYS_clone, CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWUTS | SIGCHLD, 0, 0,
			       0, 0);
	if (!child)
		be_container(cgroup);
	await_success(child);
	expect(!rmdir(cgroup));
}

static void toggle_cpu(void)
{
	unsigned int cpu = 1 + random_below(machine_cpu_count() - 1);
	bool online = get_number("/sys/devices/system/cpu/cpu%u/online", cpu);

	machine_set_online(cpu, !online);
	spin(random_below(TURNS_PER_MILLION) + 1);
	machine_set_online(cpu, online);
}

/* It is refused while the pmu sampler has the counters. */
static void sample_with_perf(void)
{
	struct perf_event_attr attributes = { .size = sizeof(attributes),
					      .type = PERF_TYPE_HARDWARE,
					      .config = PERF_COUNT_HW_INSTRUCTIONS,
					      .sample_period = 200003 };
	int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
	uint64_t count;

	expect(fd >= 0 || errno == EBUSY);
	if (fd >= 0) {
		spin(random_below(2 * TURNS_PER_MILLION) + 1);
		expect(read(fd, &count, sizeof(count)) == sizeof(count));
		close(fd);
	}
	usleep(random_below(30000));
}

static void reload_module(void)
{
	int error = machine_unload_module();

	expect(!error || error == EWOULDBLOCK);
	if (!error)
		expect(!machine_load_module());
	usleep(random_below(error ? 10000 : 500000));
}

/* Counts with one counter of CPU 0 for a moment, as tools do that ignore the reservation. */
static void use_msr_tool(void)
{
	off_t select = machine_is_intel() ? 0x186 + (off_t)random_below(4) :
					    0xc0010200 + 2 * (off_t)random_below(6);
	int fd = open("/dev/cpu/0/msr", O_WRONLY);

	usleep(random_below(200000));
	expect(pwrite(fd, &(uint64_t){ COUNT_BRANCHES }, sizeof(uint64_t), select) > 0);
	usleep(random_below(20000));
	expect(pwrite(fd, &(uint64_t){ 0 }, sizeof(uint64_t), select) > 0);
	close(fd);
}

const struct disturbance disturbances[DISTURBANCE_COUNT] = {
	[DISTURB_THREADS] = { "threads", start_threads },
	[DISTURB_EXECS] = { "execs", start_programs },
	[DISTURB_MAPPINGS] = { "mappings", map_code },
	[DISTURB_WILD_STACKS] = { "wild-stacks", run_on_wild_stacks },
	[DISTURB_CONTAINERS] = { "containers", run_container },
	[DISTURB_HOTPLUG] = { "hotplug", toggle_cpu },
	[DISTURB_PERF] = { "perf", sample_with_perf },
	[DISTURB_UNLOADING] = { "rmmod", reload_module },
	[DISTURB_MSR_TOOL] = { "msr-tool", use_msr_tool },
};
