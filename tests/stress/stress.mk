# SPDX-License-Identifier: GPL-2.0-only
# make stress: the driver under the debugging kernel. See docs/internals/testing.md.

STRESS_PACKAGES = $(TEST_PACKAGES) bc bison flex libssl-dev openssl
STRESS_MODELS := intel-v4 amd-v2
STRESS_SUITES := $(foreach name,stress fuzz entries/pmu task_switch/pmu,$(STRESS_MODELS:%=debug/%/$(name))) \
	debug/intel-v4/faults debug/intel-v4/canary

.PHONY: stress stress-programs coverage-driver
workloads: $(BUILD)/workloads/stress

stress:
	@$(call install_packages,$(STRESS_PACKAGES))
	$(MAKE) $(PARALLEL) stress-programs
	tests/run $(STRESS_SUITES)

coverage-driver:
	$(RM) -r $(BUILD)/driver-counts
	$(MAKE) stress
	tests/coverage/driver

stress-programs: $(BUILD)/runsa workloads $(BUILD)/modules/debug/sampdrv.ko $(BUILD)/canary/canary.ko
	tests/vm/vm prepare --kernel debug

# Static, so that it is all that a container needs. Sanitizers cannot be.
$(BUILD)/tests/stress/%.o: override CFLAGS = -O2 -g
$(BUILD)/workloads/stress: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/stress/*.c))
	@mkdir -p $(@D)
	$(CC) -static -pthread -o $@ $^

$(BUILD)/canary/canary.ko: $(wildcard tests/stress/canary/*)
	@mkdir -p $(@D) && ln -sf $(abspath $^) $(@D)
	+@headers=$$(tests/vm/vm kdir debug) && $(MAKE) -C $$headers M=$(abspath $(@D)) modules
