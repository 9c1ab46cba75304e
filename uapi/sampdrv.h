/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The interface of /dev/sampdrv.
 *
 * A collection belongs to one open file. It stops, and all that it took is given back, when the
 * last descriptor and mapping of that file are gone. Opening needs CAP_PERFMON in the initial user
 * namespace, and access to the node, which belongs to the group sampdrv.
 * The collection sees only tasks in the opener's pid namespace, and every pid below is
 * in that namespace. Times are nanoseconds of the initial time namespace's CLOCK_MONOTONIC.
 * The sideband is the records of tasks, mappings and cgroups that give samples their meaning.
 *
 *	open
 *	SAMPDRV_CONFIGURE	takes the counters; sideband records start
 *	SAMPDRV_ADD_TARGET	for each process, under SAMPDRV_CONFIG_TARGETS
 *	SAMPDRV_ADD_CGROUP	for each cgroup, under SAMPDRV_CONFIG_CGROUPS; at any time
 *	SAMPDRV_SKIP_CPU	for each CPU that is to take no samples; its sideband goes on
 *	mmap			the rings of each CPU whose statistics have SAMPDRV_CPU_RINGS
 *	SAMPDRV_LIST_TASKS	and SAMPDRV_LIST_MAPPINGS: what was there before the sideband
 *	SAMPDRV_START		samples start; SAMPDRV_PAUSE holds them
 *	poll			POLLIN: a ring is a quarter full; POLLHUP: the collection has ended
 *	SAMPDRV_TAKE_FILE	for each sampled file, under SAMPDRV_CONFIG_FILES
 *	SAMPDRV_LOAD_TABLE	for each file to be unwound, under SAMPDRV_CONFIG_STACKS
 *	SAMPDRV_IDENTIFY_CODE	likewise for each mapping with SAMPDRV_MAPPING_MAYBE_COPY
 *	SAMPDRV_STOP		gives the counters back; rings and statistics stay readable
 *
 * Growth: an argument starts with its own size. The driver reads missing fields as zero, and
 * refuses with E2BIG a longer argument whose tail is not zero. Reserved fields and unknown flags
 * must be zero. Readers skip records of unknown type, and bytes past the fields they know.
 *
 * Until it is configured, a file answers only SAMPDRV_INFO, the rest with ENXIO, and cannot be
 * polled. Configuring fails with EAGAIN while the machine goes to sleep. Configuring again, and
 * starting, pausing or stopping a collection that has ended, fail with EALREADY.
 */
#ifndef _UAPI_SAMPDRV_H
#define _UAPI_SAMPDRV_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "sampdrv_stack.h"

#define SAMPDRV_NAME "sampdrv"

#define SAMPDRV_MAX_COLLECTIONS 16
#define SAMPDRV_MAX_EVENTS 32
#define SAMPDRV_MAX_CORE_TYPES 2
#define SAMPDRV_MAX_CGROUPS 64
#define SAMPDRV_MAX_HELD_FILES 16384
#define SAMPDRV_MIN_PERIOD 1000ULL
#define SAMPDRV_MAX_PERIOD (256ULL << 30)
#define SAMPDRV_MIN_RING_SIZE (16U << 10)
#define SAMPDRV_MAX_RING_SIZE (256U << 20)

enum sampdrv_sampler {
	SAMPDRV_SAMPLER_PMU = 1, /* programs the counters itself, and has them to itself */
	SAMPDRV_SAMPLER_SHARED = 2, /* borrows counters from the kernel's perf */
	SAMPDRV_SAMPLER_TIMER = 3, /* one event without encodings, in nanoseconds */
};

#define SAMPDRV_FEATURE_PMU 0x1ULL
#define SAMPDRV_FEATURE_SHARED 0x2ULL
#define SAMPDRV_FEATURE_TIMER 0x4ULL
#define SAMPDRV_FEATURE_CGROUPS 0x8ULL
#define SAMPDRV_FEATURE_FILES 0x10ULL /* absent unless the opener had CAP_SYS_PTRACE */
#define SAMPDRV_FEATURE_STACKS 0x20ULL
#define SAMPDRV_FEATURE_SKIP_CPU 0x40ULL
#define SAMPDRV_FEATURE_SWITCHES 0x80ULL
#define SAMPDRV_FEATURE_NO_CHILDREN 0x100ULL
#define SAMPDRV_FEATURE_FINAL_TIME 0x200ULL /* struct sampdrv_task has cpu_time */
#define SAMPDRV_FEATURE_MOVED_CODE 0x400ULL /* mremap() is reported; SAMPDRV_IDENTIFY_CODE */
#define SAMPDRV_FEATURE_OTHER_STACKS 0x800ULL /* see sampdrv_stack.h */

struct sampdrv_info {
	__u32 size;
	__u32 cpu_limit; /* every CPU number is below this */
	__u64 features; /* SAMPDRV_FEATURE_*: what this module implements */
	__u32 tsc_khz;
	__u32 reserved;
	char version[32];
};

#define SAMPDRV_ENCODING_EDGE 0x1U
#define SAMPDRV_ENCODING_INVERT 0x2U

/* How one type of core counts an event. */
struct sampdrv_encoding {
	__u16 select;
	__u8 unit_mask;
	__u8 counter_mask;
	__u8 flags; /* SAMPDRV_ENCODING_* */
	__u8 core_type; /* bits 31:24 of EAX in CPUID leaf 0x1a, or 0 for every core */
	__u16 fixed_counters; /* pmu: bitmap of the fixed counters that count this event */
	__u32 general_counters; /* pmu: bitmap of the general counters that can */
	__u32 perf_type; /* shared: PERF_TYPE_RAW, or the type of a hybrid CPU's core PMU */
	__u64 extra; /* shared: perf's config1; pmu refuses any but 0 */
};

#define SAMPDRV_EVENT_USER 0x1U
#define SAMPDRV_EVENT_KERNEL 0x2U

/*
 * Every @period events yield one sample, taken at a random place among them, so that sampling
 * cannot fall into step with a loop. A counter's interrupt comes a little after its overflow, so a
 * sample can lie in a mode that was not counted.
 */
struct sampdrv_event {
	__u64 period;
	__u32 flags; /* SAMPDRV_EVENT_*, at least one */
	__u16 precise; /* shared: perf's precise_ip; the others refuse any but 0 */
	__u16 encoding_count;
	struct sampdrv_encoding encodings[SAMPDRV_MAX_CORE_TYPES];
};

/* Why a well-formed configuration was refused, with the errno that comes with each. */
enum sampdrv_refusal {
	SAMPDRV_REFUSAL_NONE = 0,
	SAMPDRV_REFUSAL_NO_PMU = 1, /* ENODEV */
	SAMPDRV_REFUSAL_UNKNOWN_PMU = 2, /* ENODEV: counters that only perf can drive safely */
	SAMPDRV_REFUSAL_NO_INTERRUPT = 3, /* ENODEV: a test overflow raised no interrupt */
	SAMPDRV_REFUSAL_RESERVED = 4, /* EBUSY: perf or the NMI watchdog has the counters */
	SAMPDRV_REFUSAL_COLLECTION = 5, /* EBUSY: a collection has them; detail: its pid, or 0 */
	SAMPDRV_REFUSAL_EVENT = 6, /* EOPNOTSUPP: nothing can count it; detail: its index */
	SAMPDRV_REFUSAL_PERIOD = 7, /* ERANGE: too long for its counter; detail: its index */
	SAMPDRV_REFUSAL_LOCKDOWN = 8, /* EPERM */
	SAMPDRV_REFUSAL_MEMORY = 9, /* ENOMEM: all rings together may take a quarter of RAM */
	SAMPDRV_REFUSAL_TOO_MANY = 10, /* EBUSY: SAMPDRV_MAX_COLLECTIONS exist */
	SAMPDRV_REFUSAL_HOOKS = 11, /* EOPNOTSUPP: a probe would not attach; detail: the errno */
};

/* Keep only the processes given to SAMPDRV_ADD_TARGET, and those that they start later. */
#define SAMPDRV_CONFIG_TARGETS 0x1U
/*
 * Keep the samples in and below the cgroups given to SAMPDRV_ADD_CGROUP, and those of any targets.
 * The sideband reports every task, since any of them may be moved there.
 */
#define SAMPDRV_CONFIG_CGROUPS 0x2U
/* Hold each executable file that is mapped; EPERM without SAMPDRV_FEATURE_FILES. */
#define SAMPDRV_CONFIG_FILES 0x4U
/* Record call stacks: see sampdrv_stack.h. Tables and copies come with SAMPDRV_CONFIG_FILES. */
#define SAMPDRV_CONFIG_STACKS 0x8U
/* Record what the scheduler does: see sampdrv_switch.h. The second needs the first and stacks. */
#define SAMPDRV_CONFIG_SWITCHES 0x10U
#define SAMPDRV_CONFIG_SWITCH_STACKS 0x20U
/* The processes that targets start do not become targets. */
#define SAMPDRV_CONFIG_NO_CHILDREN 0x40U

/* After a refusal the file is as it was, and may be configured again. */
struct sampdrv_config {
	__u32 size;
	__u32 flags; /* SAMPDRV_CONFIG_* */
	__u32 sampler; /* enum sampdrv_sampler */
	__u32 event_count;
	__aligned_u64 events; /* address of the array */
	__u32 event_size; /* of one element; it grows like an argument */
	__u32 sample_ring_size; /* bytes, a power of two */
	__u32 sideband_ring_size;
	__u32 refusal; /* out: enum sampdrv_refusal */
	__u32 refusal_detail; /* out */
	__u32 table_memory; /* bytes for all unwind tables, up to SAMPDRV_MAX_TABLE_MEMORY */
};

struct sampdrv_target {
	__u32 size;
	__u32 pid; /* any thread of the process */
};

/*
 * Cgroups are those of the hierarchy that has the perf_event controller: the unified one, unless
 * it is mounted as version 1. Their paths start at that hierarchy's root, whatever the opener's
 * cgroup namespace. The cgroup need not exist yet, and is followed if it is removed and made again.
 * Fails with ENOSPC beyond SAMPDRV_MAX_CGROUPS.
 */
struct sampdrv_cgroup_target {
	__u32 size;
	__u32 reserved;
	__aligned_u64 path; /* address of a string such as "/a/b" */
};

#define SAMPDRV_FILE_KEEP 0x1U /* go on holding it */

/*
 * The request returns an O_PATH descriptor of a held file, and the driver lets go of it. A file is
 * held while anything maps it, and for between 0.4 and 0.8 s after; then this fails with ESTALE.
 * Check it against its mapping record: holding a file does not keep it from being rewritten.
 */
struct sampdrv_file {
	__u32 size;
	__u32 handle; /* from its latest mapping record */
	__u32 flags; /* SAMPDRV_FILE_* */
	__u32 reserved;
};

/*
 * Fills @buffer with whole records, starting at @cursor, and moves @cursor past them. Begin with a
 * cursor of 0 and repeat until @used is 0. SAMPDRV_LIST_MAPPINGS fails with ESRCH once the thread
 * is gone, and with EAGAIN while its address space is locked.
 */
struct sampdrv_list {
	__u32 size;
	__u32 tid; /* SAMPDRV_LIST_MAPPINGS: whose */
	__u64 cursor;
	__aligned_u64 buffer;
	__u32 capacity; /* at least SAMPDRV_MAX_SIDEBAND_SIZE */
	__u32 used; /* out */
};

/* A collection is paused when it has been configured, and cannot start again once it has ended. */
enum sampdrv_state {
	SAMPDRV_STATE_NEW = 0,
	SAMPDRV_STATE_PAUSED = 1,
	SAMPDRV_STATE_RUNNING = 2,
	SAMPDRV_STATE_ENDED = 3,
};

/* Why a collection has ended. */
enum sampdrv_ending {
	SAMPDRV_ENDING_NONE = 0,
	SAMPDRV_ENDING_OWNER = 1,
	SAMPDRV_ENDING_ADMINISTRATOR = 2,
	SAMPDRV_ENDING_OVERWRITTEN = 3, /* something else wrote to the counters' controls */
	SAMPDRV_ENDING_CPU_FAILED = 4, /* a CPU came online or resumed, and cannot be sampled */
};

struct sampdrv_status {
	__u32 size;
	__u32 id; /* as the netlink family shows it */
	__u64 time; /* now, on the records' clock */
	__u32 state; /* enum sampdrv_state */
	__u32 ending; /* enum sampdrv_ending */
	__u64 sideband_lost; /* on any CPU, with the mappings that the kernel's probe skipped */
	__u32 cpu_count; /* that have rings; it grows when one comes online for the first time */
	__u32 reserved;
	__u64 switches_lost; /* records, on any CPU */
};

/* The statistics of one event on one CPU. Times are in nanoseconds. */
struct sampdrv_event_books {
	__u64 busy_weight; /* of the interrupts outside the idle loop, stored or not */
	__u64 enabled_time; /* 0 for the timer */
	__u64 counting_time; /* below enabled_time when events took turns on the counters */
};

#define SAMPDRV_CPU_RINGS 0x1U /* it has been online, so its rings can be mapped */

/*
 * The statistics of one CPU, which the names in this interface call its books. Each count is kept
 * on its own, and taken = stored + lost + filtered.
 */
struct sampdrv_books {
	__u32 size;
	__u32 cpu; /* in */
	__u32 flags; /* SAMPDRV_CPU_* */
	__u32 reserved;
	__u64 taken;
	__u64 stored;
	__u64 lost; /* the ring was full, or the interrupt never came */
	__u64 filtered; /* another task; or the timer, in another mode or on an idle CPU */
	__u64 throttled; /* taken at a longer period than asked for; their weight says so */
	__u64 sideband_lost;
	struct sampdrv_event_books events[SAMPDRV_MAX_EVENTS];
};

/* Request numbers hold no size, so that they stay the same as arguments grow. */
#define SAMPDRV_IOCTL_TYPE 0xbe
#define SAMPDRV_INFO _IO(SAMPDRV_IOCTL_TYPE, 0) /* struct sampdrv_info */
#define SAMPDRV_CONFIGURE _IO(SAMPDRV_IOCTL_TYPE, 1) /* struct sampdrv_config */
#define SAMPDRV_ADD_TARGET _IO(SAMPDRV_IOCTL_TYPE, 2) /* struct sampdrv_target */
#define SAMPDRV_LIST_TASKS _IO(SAMPDRV_IOCTL_TYPE, 3) /* struct sampdrv_list */
#define SAMPDRV_LIST_MAPPINGS _IO(SAMPDRV_IOCTL_TYPE, 4) /* struct sampdrv_list */
#define SAMPDRV_START _IO(SAMPDRV_IOCTL_TYPE, 5) /* 0 */
#define SAMPDRV_PAUSE _IO(SAMPDRV_IOCTL_TYPE, 6) /* 0 */
#define SAMPDRV_STOP _IO(SAMPDRV_IOCTL_TYPE, 7) /* 0 */
#define SAMPDRV_STATUS _IO(SAMPDRV_IOCTL_TYPE, 8) /* struct sampdrv_status */
#define SAMPDRV_BOOKS _IO(SAMPDRV_IOCTL_TYPE, 9) /* struct sampdrv_books */
#define SAMPDRV_ADD_CGROUP _IO(SAMPDRV_IOCTL_TYPE, 10) /* struct sampdrv_cgroup_target */
#define SAMPDRV_TAKE_FILE _IO(SAMPDRV_IOCTL_TYPE, 11) /* struct sampdrv_file */
#define SAMPDRV_LOAD_TABLE _IO(SAMPDRV_IOCTL_TYPE, 12) /* struct sampdrv_table */
#define SAMPDRV_SKIP_CPU _IO(SAMPDRV_IOCTL_TYPE, 13) /* below cpu_limit; not with switches */
#define SAMPDRV_IDENTIFY_CODE _IO(SAMPDRV_IOCTL_TYPE, 14) /* struct sampdrv_code */

/*
 * Rings. Each CPU has one of each kind, so that no kind crowds out another. A ring is two shared
 * mappings. The one at SAMPDRV_RING_DATA is read-only: a page that starts with the __u64 head, and
 * then the records. The one at SAMPDRV_RING_TAIL is a writable page that starts with the __u64
 * tail. Head and tail count bytes and never wrap. Load the head with acquire ordering, read the
 * records before it, and store the tail with release ordering. No record straddles the ring's end.
 */
enum sampdrv_ring_kind {
	SAMPDRV_RING_SAMPLES = 0,
	SAMPDRV_RING_SIDEBAND = 1,
	SAMPDRV_RING_SWITCHES =
		2, /* only under SAMPDRV_CONFIG_SWITCHES; as large as the samples' */
};

#define SAMPDRV_RING_KINDS 4 /* that there is room for */
#define SAMPDRV_RING_SHIFT 32
#define SAMPDRV_RING_TAIL(cpu, kind) \
	((((__u64)(cpu)) * SAMPDRV_RING_KINDS + (kind)) << SAMPDRV_RING_SHIFT)
#define SAMPDRV_RING_DATA(cpu, kind) (SAMPDRV_RING_TAIL(cpu, kind) + 4096)

enum sampdrv_record_type {
	SAMPDRV_RECORD_PADDING = 0, /* only a header; fills the end of the ring */
	SAMPDRV_RECORD_SAMPLE = 1, /* struct sampdrv_sample */
	SAMPDRV_RECORD_MAPPING = 2, /* struct sampdrv_mapping */
	SAMPDRV_RECORD_TASK = 3, /* struct sampdrv_task, from SAMPDRV_LIST_TASKS */
	SAMPDRV_RECORD_FORK = 4, /* struct sampdrv_task, as are the next three; not io_uring's */
	SAMPDRV_RECORD_EXEC = 5, /* comes after the new program's first mappings */
	SAMPDRV_RECORD_RENAME = 6,
	SAMPDRV_RECORD_EXIT = 7, /* samples of the task's last kernel work may follow */
	SAMPDRV_RECORD_CGROUP = 8, /* struct sampdrv_cgroup */
	SAMPDRV_RECORD_SWITCH_OUT = 9, /* this and the next three: see sampdrv_switch.h */
	SAMPDRV_RECORD_SWITCH_IN = 10,
	SAMPDRV_RECORD_WAKING = 11, /* struct sampdrv_waking */
	SAMPDRV_RECORD_THROTTLED = 12, /* just woken, it must wait for its cgroup's CPU quota */
};

/* In every record but padding, the header is followed by its __u64 time. */
struct sampdrv_record {
	__u16 type;
	__u16 flags;
	__u32 size; /* of the whole record, a multiple of 8 */
};

#define SAMPDRV_SAMPLE_KERNEL 0x1U

/*
 * Its frames follow, each a __u64: the kernel's and then the user's, from the leaf, which is @ip.
 * There are none under SAMPDRV_STACK_LEAF_ONLY. After them comes any copy of the stack, and then
 * sections up to the end of the record.
 */
struct sampdrv_sample {
	struct sampdrv_record header; /* flags: SAMPDRV_SAMPLE_* */
	__u64 time;
	__u64 ip;
	union {
		__u64 weight; /* the events, or nanoseconds, that it stands for */
		__u64 argument; /* SWITCH_OUT: the system call's first */
	};
	__u64 address_space; /* never reused; 0 for none */
	__u64 cgroup; /* its id */
	__u32 pid; /* 0 is the idle task */
	__u32 tid;
	union {
		__u32 event; /* index in the configuration */
		__u32 system_call; /* SWITCH_OUT: in which it sleeps, or SAMPDRV_NO_SYSTEM_CALL */
	};
	__u8 stack_end; /* enum sampdrv_stack_end */
	__u8 kernel_depth;
	__u16 user_depth;
};

enum sampdrv_section_type {
	SAMPDRV_SECTION_CHAIN = 1, /* return addresses: see struct sampdrv_stack_copy */
	SAMPDRV_SECTION_FRAMES = 2, /* struct sampdrv_frame, from the leaf */
};

/* An optional part of a sample, whose payload follows. Readers skip the types they do not know. */
struct sampdrv_section {
	__u16 type;
	__u16 reserved;
	__u32 size; /* with this header, a multiple of 8 */
};

struct sampdrv_task {
	struct sampdrv_record header;
	__u64 time;
	__u64 address_space; /* 0 for none, and in RENAME and EXIT */
	__u64 parent_address_space; /* FORK: a new address space starts as a copy of this one */
	__u64 cgroup;
	__u32 pid;
	__u32 tid;
	__u32 inner_pid; /* in the task's own pid namespace */
	__u32 inner_tid;
	__u32 parent_pid; /* FORK: who forked, or 0 if outside the namespace */
	__u32 parent_tid; /* likewise; in EXEC, the thread's id before, or 0 if not known */
	char name[16];
	__u64 cpu_time; /* EXIT of a process's last threads: the whole process's, or 0 */
};

#define SAMPDRV_MAPPING_FILE 0x1U /* device, inode and generation are set */
#define SAMPDRV_MAPPING_STAMPED 0x2U /* file_size, modified and changed are set */
#define SAMPDRV_MAPPING_VDSO 0x4U
#define SAMPDRV_MAPPING_TARGET 0x8U /* its task is a target, or in a cgroup that is one */
#define SAMPDRV_MAPPING_MAYBE_COPY 0x10U /* memory where a file's text belongs: see sampdrv_code */

/*
 * An executable mapping. It replaces whatever was known of its range; unmapping is not reported.
 * On overlayfs the identity is that of the file in the layer. The path is the one that the task
 * sees, or in a list the one that /proc/PID/maps would show the caller. A file that has no name,
 * such as a memfd, counts as anonymous memory if it is mapped shared or is on huge pages.
 */
struct sampdrv_mapping {
	struct sampdrv_record header; /* flags: SAMPDRV_MAPPING_* */
	__u64 time;
	__u64 address_space;
	__u64 start;
	__u64 end;
	__u64 file_offset;
	__u64 inode;
	__u64 file_size;
	__u64 modified; /* mtime, in nanoseconds */
	__u64 changed; /* ctime */
	__u32 device; /* as in st_dev */
	__u32 generation;
	__u32 pid;
	__u32 tid;
	__u32 path_offset; /* from the record's start to a NUL-terminated path, perhaps empty */
	__u32 handle; /* of the held file, or 0 */
};

/* A cgroup that a listed task is in, or that a task is entering. It may be repeated. */
struct sampdrv_cgroup {
	struct sampdrv_record header;
	__u64 time;
	__u64 id;
	__u32 pid; /* of such a task */
	__u32 path_offset; /* as in a mapping */
};

#define SAMPDRV_MAX_SIDEBAND_SIZE 8192

#endif
