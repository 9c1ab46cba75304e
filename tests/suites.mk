# SPDX-License-Identifier: GPL-2.0-only
# Which suite runs where, as tests/run names them. A guest's is KERNEL/PMU/NAME[/SAMPLER].
# Until the runner knows their durations it takes them in order, so the longest come first.

HOST_SUITES := $(patsubst tests/%_test.c,%,$(wildcard tests/unit/*_test.c)) \
	$(patsubst tests/%.bats,%,$(wildcard tests/cli/*.bats tests/harness/*.bats))

# $(call on,MACHINES,NAMES): each suite on each machine
on = $(foreach name,$(2),$(1:%=%/$(name)))

# make test
QUICK_SUITES := $(call on,6.1/intel-v4,docker device quirks throttle pmu samplers/shared accounts/pmu) \
	$(call on,6.12/amd-v2,files survival/pmu samplers/pmu stacks/pmu model waits defaults kaslr) 6.12/none/samplers/timer

# make test-full. Both rows of machines have all four kernels, and the second has every model.
# 5.10's perf is older than the later models.
EACH_KERNEL := 5.10/intel-v4 6.1/intel-v4 6.12/amd-v2 newest/amd-v2
EACH_MODEL := 6.1/intel-v2 6.1/intel-v4 newest/intel-v5 6.12/intel-hybrid 5.10/amd-core 6.12/amd-v2
EACH_VENDOR := 6.1/intel-v4 6.12/amd-v2
WITHOUT_PMU := $(KERNELS:%=%/none) $(OTHER_KERNELS:%=%/none)

# These depend on the kernel: its hooks, scheduler, unwinder, netlink and perf.
BY_KERNEL := moves files device admin scheduling samplers/shared stacks/pmu
# These depend on the PMU's registers.
BY_MODEL := events pmu samplers/pmu model
# These depend only on whose PMU it is.
BY_VENDOR := quirks throttle skid
# These depend on neither.
ONCE := dkms docker flight old_runsa runtimes inside remote stacks/shared stacks/timer

FULL_SUITES := $(call on,6.1/intel-v4,$(ONCE)) \
	$(call on,$(EACH_MODEL),$(BY_MODEL)) \
	$(call on,$(EACH_KERNEL),$(BY_KERNEL)) \
	$(call on,$(EACH_VENDOR),$(BY_VENDOR)) \
	$(call on,$(WITHOUT_PMU),samplers/timer) 6.12/none/model
# The scheduler's hook and the cgroups differ most between the oldest kernel and the later ones.
FULL_SUITES += $(call on,5.10/intel-v4 6.12/amd-v2,targets concurrency)
FULL_SUITES += $(call on,5.10/intel-v4 6.1/none newest/amd-v2,samplers/driverless)
# Entry code differs by kernel, and by KPTI, which only Intel's models have on.
FULL_SUITES += $(call on,$(EACH_KERNEL) newest/intel-v4,entries/pmu) 6.1/amd-v2/entries/shared \
	6.12/intel-v4/entries/driverless
FULL_SUITES += $(call on,$(EACH_KERNEL),orc/pmu task_switch/pmu) 6.12/intel-v4/orc/driverless
# CPU time rests on the kernel's accounts, its exit hook and its perf.
FULL_SUITES += $(call on,5.10/intel-v4 newest/amd-v2,accounts/pmu accounts/driverless) \
	6.1/intel-v4/accounts/shared 6.12/none/accounts/timer 6.12/amd-v2/unprivileged
# In the test machine, kernels 5.10 and 6.1 have no KASLR and cannot resume from sleep.
FULL_SUITES += 6.12/amd-v2/kaslr
FULL_SUITES += $(call on,6.12/intel-v4 6.12/amd-v2,survival/pmu) \
	$(call on,6.12/intel-v4,survival/shared survival/timer) 6.12/amd-v2/survival/driverless

# Any other file in tests/guest runs once too, unless another target has it.
OWN_TARGETS := canary faults fuzz jit_runtimes manual packages scale stress
LISTED := $(foreach suite,$(FULL_SUITES),$(word 3,$(subst /, ,$(suite))))
UNLISTED := $(filter-out $(OWN_TARGETS) $(LISTED),$(basename $(notdir $(wildcard tests/guest/*.bats))))
FULL_SUITES += $(call on,6.1/intel-v4,$(UNLISTED))
