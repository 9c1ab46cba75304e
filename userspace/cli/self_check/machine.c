// SPDX-License-Identifier: GPL-2.0-only
#include "cli/self_check/machine.h"

#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "events/processor.h"
#include "output/number.h"
#include "output/text.h"
#include "procfs/namespace.h"
#include "sampler/driver/device.h"
#include "sampler/driver/loading.h"
#include "sampler/driver/watchdog.h"

#define SETTINGS "/proc/sys/kernel/"
#define MODULE_DIRECTORY "/sys/module/" SAMPDRV_NAME
#define PMU_DIRECTORY "/sys/bus/event_source/devices"
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define EFI_ATTRIBUTES_SIZE 4

#define LEAF_PERFMON 0xa
#define LEAF_AMD_FEATURES 0x80000001
#define LEAF_AMD_PERFMON 0x80000022
#define FEATURE_CORE_COUNTERS (1U << 23)

#define FIX(fixes, ...) vector_push(fixes, xasprintf(__VA_ARGS__))

/* What lies between @opening and any of @closings in a file, or "unknown"; to be freed. */
static char *read_between(const char *path, const char *opening, const char *closings)
{
	AUTO_FREE char *text = file_read_text("%s", path);
	const char *start = text ? strstr(text, opening) : NULL;

	if (!start)
		return xstrdup("unknown");
	start += strlen(opening);
	return xstrndup(start, strcspn(start, closings));
}

static char *read_line(const char *path)
{
	return read_between(path, "", "\n");
}

static void describe_software(FILE *out)
{
	AUTO_FREE char *system = read_between("/etc/os-release", "PRETTY_NAME=\"", "\"\n");
	AUTO_FREE char *taint = read_line(SETTINGS "tainted");
	struct utsname host = {};

	uname(&host);
	text_write_field(out, "runsa", RUNSA_VERSION);
	text_write_field(out, "System", "%s", system);
	text_write_field(out, "Kernel", "%s %s; taint %s", host.release, host.version, taint);
}

/* The version comes from sysfs, which a user who may not open the device can read too. */
static void describe_module(FILE *out, struct strings *fixes)
{
	AUTO_FREE char *version = read_line(MODULE_DIRECTORY "/version");
	bool matches = !strcmp(version, RUNSA_VERSION);
	AUTO_CLOSE int device = -1;
	struct sampdrv_info info;
	struct error *error = device_open(&device, &info);

	if (error && error->code == ENODEV) {
		text_write_field(out, "Module", "not loaded");
		FIX(fixes, "to use the module, %s", loading_advice());
	} else {
		text_write_field(out, "Module", "version %s, %s runsa's; %s", version,
				 matches ? "the same as" : "which is not",
				 error ? error->cause : "its device opens");
		if (!matches)
			FIX(fixes, "build and load the module that came with this runsa");
	}
	error_destroy(error);
}

static const char *secure_boot_state(void)
{
	AUTO_CLOSE int fd = open(SECURE_BOOT, O_RDONLY | O_CLOEXEC);
	uint8_t variable[EFI_ATTRIBUTES_SIZE + 1];

	if (fd >= 0 && read(fd, variable, sizeof(variable)) == sizeof(variable))
		return variable[EFI_ATTRIBUTES_SIZE] ? "on" : "off";
	return access("/sys/firmware/efi", F_OK) ? "not in sight (no UEFI)" : "unknown";
}

static void describe_boot(FILE *out, struct strings *fixes)
{
	AUTO_FREE char *lockdown = read_between("/sys/kernel/security/lockdown", "[", "]");
	const char *modules = loading_needs_signature() ? "; modules must be signed" : "";

	text_write_field(out, "Boot", "Secure Boot %s; lockdown %s%s", secure_boot_state(),
			 lockdown,
			 loading_is_disabled() ? "; loading modules is disabled" : modules);
	if (!strcmp(lockdown, "confidentiality"))
		FIX(fixes, "boot with lockdown=integrity, which allows profiling");
}

static void describe_processor(FILE *out, const struct processor *processor)
{
	AUTO_FREE char *microcode = read_between("/proc/cpuinfo", "\nmicrocode\t: ", "\n");

	text_write_field(out, "Processor", "%s (family %u, model %u, microcode %s)",
			 processor->name, processor->family, processor->model, microcode);
	text_write_field(out, "CPUs", "%d of %d online, at a nominal %s GHz%s", get_nprocs(),
			 get_nprocs_conf(),
			 number_fixed((double)processor->nominal_frequency / 1e9, 2).text,
			 processor->core_type_count > 1 ? "; hybrid" : "");
	if (*processor->hypervisor)
		text_write_field(out, "Platform", "hypervisor %s%s", processor->hypervisor,
				 processor->emulated ? ", emulated in software" : "");
	else
		text_write_field(out, "Platform", "no hypervisor");
}

static char *describe_counters(const struct processor *processor)
{
	uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;

	if (processor->vendor == VENDOR_INTEL) {
		__get_cpuid_count(LEAF_PERFMON, 0, &eax, &ebx, &ecx, &edx);
		return xasprintf("Intel version %u, %u general and %d fixed counters of %u bits",
				 eax & 0xff, eax >> 8 & 0xff,
				 __builtin_popcount(processor->core_types[0].fixed_counters),
				 eax >> 16 & 0xff);
	}
	if (__get_cpuid_count(LEAF_AMD_PERFMON, 0, &eax, &ebx, &ecx, &edx) && eax & 1)
		return xasprintf("AMD PerfMonV2, %u counters", ebx & 0xf);
	__get_cpuid(LEAF_AMD_FEATURES, &eax, &ebx, &ecx, &edx);
	return xasprintf("AMD, %d counters", ecx & FEATURE_CORE_COUNTERS ? 6 : 4);
}

static void describe_pmu(FILE *out, const struct processor *processor, struct strings *fixes)
{
	AUTO_FREE char *counters = processor->has_counters ? describe_counters(processor) : NULL;
	AUTO_FREE char *path = xasprintf(PMU_DIRECTORY "/%s",
					 processor->core_types[0].pmu ?: "cpu");

	text_write_field(out, "PMU", "%s; the kernel's perf %s", counters ?: "none",
			 access(path, F_OK) ? "has no counters" : "drives it");
	if (!counters && *processor->hypervisor)
		FIX(fixes, "for hardware events, turn on the virtual machine's PMU, or choose an "
			   "instance type that has one");
}

static void describe_watchdog(FILE *out)
{
	struct error *obstacle = watchdog_check_pause(true);
	const char *when = watchdog_is_armed() ? ", but only with -sampler pmu" : "";

	if (watchdog_is_on())
		text_write_field(out, "Watchdog",
				 "the NMI watchdog is on%s; this user %s pause it%s",
				 *when ? ", with kernel.hardlockup_panic" : "",
				 obstacle ? "cannot" : "can", obstacle ? "" : when);
	else
		text_write_field(out, "Watchdog", "the NMI watchdog is off");
	error_destroy(obstacle);
}

static void describe_settings(FILE *out)
{
	AUTO_FREE char *paranoid = read_line(SETTINGS "perf_event_paranoid");
	AUTO_FREE char *rate = read_line(SETTINGS "perf_event_max_sample_rate");
	AUTO_FREE char *pointers = read_line(SETTINGS "kptr_restrict");

	text_write_field(out, "Settings",
			 "perf_event_paranoid=%s, perf_event_max_sample_rate=%s, kptr_restrict=%s",
			 paranoid, rate, pointers);
}

static const char *namespace_state(enum namespace_kind kind)
{
	static const char *const states[] = { [NAMESPACE_UNKNOWN] = "unknown",
					      [NAMESPACE_INITIAL] = "the host's",
					      [NAMESPACE_NESTED] = "its own" };

	return states[namespace_find("", kind)];
}

static const char *yes_if_set(uint64_t bits, unsigned int bit)
{
	return bits >> bit & 1 ? "yes" : "no";
}

static void describe_permissions(FILE *out)
{
	AUTO_FREE char *effective = read_between("/proc/self/status", "\nCapEff:\t", "\n");
	AUTO_FREE char *seccomp = read_between("/proc/self/status", "\nSeccomp:\t", "\n");
	uint64_t held = strtoull(effective, NULL, 16);

	text_write_field(out, "User",
			 "%s; CAP_PERFMON %s, CAP_SYS_PTRACE %s, CAP_SYSLOG %s, CAP_SYS_ADMIN %s",
			 geteuid() ? "not root" : "root", yes_if_set(held, CAP_PERFMON),
			 yes_if_set(held, CAP_SYS_PTRACE), yes_if_set(held, CAP_SYSLOG),
			 yes_if_set(held, CAP_SYS_ADMIN));
	text_write_field(out, "Sandbox", "user namespace %s; pid namespace %s; seccomp %s",
			 namespace_state(NAMESPACE_USER), namespace_state(NAMESPACE_PID),
			 strtol(seccomp, NULL, 10) ? "on" : "off");
}

void machine_describe(FILE *out, struct strings *fixes)
{
	describe_software(out);
	describe_module(out, fixes);
	describe_boot(out, fixes);
	describe_processor(out, processor_get());
	describe_pmu(out, processor_get(), fixes);
	describe_watchdog(out);
	describe_settings(out);
	describe_permissions(out);
}
