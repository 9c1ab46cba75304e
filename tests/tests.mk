# SPDX-License-Identifier: GPL-2.0-only
# Tests, linters and benchmarks. The top-level Makefile includes this.

MACHINE_PACKAGES = $(BUILD_PACKAGES) $(shell cat tests/vm/host-packages)
TEST_PACKAGES = $(MACHINE_PACKAGES) \
	check clang dosfstools dwz g++ git golang-go libc6-dbg libdebuginfod1 lld llvm musl-tools openssh-client \
	libgmp-dev libomp5-14 libsqlite3-0 shfmt tmux util-linux xz-utils zstd

KERNELS := 6.1 6.12
OTHER_KERNELS := 5.10 newest
WORKLOADS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))

include tests/suites.mk

.PHONY: workloads test-programs machine test test-host test-full demo
.SECONDARY:

test:
	@$(call install_packages,$(TEST_PACKAGES))
	$(MAKE) $(PARALLEL) machine test-programs
	tests/run $(QUICK_SUITES) $(HOST_SUITES)

test-host:
	@$(call install_packages,$(TEST_PACKAGES))
	$(MAKE) $(PARALLEL) test-programs
	tests/run $(HOST_SUITES)

test-full:
	@$(call install_packages,$(TEST_PACKAGES))
	$(MAKE) $(PARALLEL) machine test-programs image $(BUILD)/old-runsa/runsa \
		$(OTHER_KERNELS:%=$(BUILD)/modules/%/sampdrv.ko)
	tests/vm/vm prepare $(OTHER_KERNELS:%=--kernel %)
	tests/vm/vm prepare --dkms
	tests/vm/vm prepare --podman
	SHORT_JOBS=50 tests/run --resume $(FULL_SUITES) $(HOST_SUITES)

demo:
	@$(call install_packages,$(MACHINE_PACKAGES))
	$(MAKE) $(PARALLEL) $(BUILD)/runsa $(BUILD)/modules/6.1/sampdrv.ko
	tests/vm/vm run --kernel 6.1 --pmu intel-v4 --memory 2048 --timeout 900 -- /runsa/tests/demo

test-programs: $(BUILD)/runsa $(UNIT_TESTS) workloads

machine: $(KERNELS:%=$(BUILD)/modules/%/sampdrv.ko)
	tests/vm/vm prepare

workloads: $(WORKLOADS) $(addprefix $(BUILD)/workloads/go_,switches callbacks callbacks_pie shrinks)

# $(call go_build,FOLDER,PROGRAM)
go_build = mkdir -p $(dir $(2)) && cd $(1) && \
	GO111MODULE=off GOCACHE=$(abspath $(BUILD))/go-cache go build -buildvcs=false -o $(abspath $(2))

$(BUILD)/workloads/go_callbacks_pie: $(wildcard tests/workloads/go_callbacks/*)
	$(call go_build,$(<D),$@) -buildmode=pie

$(BUILD)/workloads/go_callbacks: tests/workloads/go_callbacks/visit.c
$(BUILD)/workloads/go_%: tests/workloads/go_%/main.go
	$(call go_build,$(<D),$@)

# Their true profiles are known for these flags, so CFLAGS does not apply.
$(BUILD)/workloads/%: tests/workloads/%.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -I. -Iuserspace $(WARNINGS) -O2 -g -pthread -MMD -MP \
		-MF $(BUILD)/workload-$*.d -o $@ $<

# Only the debugging kernel can count lines.
$(BUILD)/modules/%/sampdrv.ko: $(MODULE_SOURCES)
	+@headers=$$(tests/vm/vm kdir $*) && $(call kbuild,$$headers,$(@D),KCFLAGS=-Werror GCOV_PROFILE=y)

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(UNIT_SUPPORT) $(BUILD)/librunsa.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

include tests/remote/remote.mk tests/jit/jit.mk
include tests/itt/itt.mk tests/stress/stress.mk
include tests/exports/exports.mk tests/manual/manual.mk
include tests/faults/faults.mk tests/coverage/tool.mk tests/guest/scale.mk tests/guest/old_runsa.mk
include tests/viewer/viewer.mk tests/packages/packages.mk
include tests/fuzz/fuzz.mk tests/stacks/stacks.mk
$(BUILD)/tests/unit/table_test: $(BUILD)/driver/code/rows.o

include tests/sanitizers/sanitizers.mk
include tests/lint/lint.mk tests/bench/bench.mk tests/names/names.mk tests/walk/walk.mk
-include $(wildcard $(BUILD)/workload-*.d $(BUILD)/tests/*/*.d)
