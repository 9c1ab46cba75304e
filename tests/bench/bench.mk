# SPDX-License-Identifier: GPL-2.0-only
# make bench [BENCH='--machine intel --group pmu']. See docs/internals/benchmark.md.

BENCH_BUILD := $(BUILD)/bench
BENCH_FRAMES = -fomit-frame-pointer
BENCH_CC = $(CC) -D_GNU_SOURCE -Wall -Wextra -Werror -O2 -g $(BENCH_FRAMES)
BENCH_LINK = $(BENCH_CC) -Wl,-rpath,'$$ORIGIN' -o $@ $(filter %.c %.so,$^)
FLOOR_SOURCES := $(wildcard tests/bench/floor/*)

.PHONY: bench bench-programs

bench: bench-programs
	@$(call install_packages,g++ linux-perf chromium)
	tests/bench/bench --build $(BUILD) $(BENCH)

bench-programs: $(BUILD)/runsa $(BUILD)/workloads/pmu_stats \
	$(addprefix $(BENCH_BUILD)/,chain framed/chain framed/waits execs serve peak_memory worst \
	 $(KERNELS:%=floor-%.ko)) \
	$(KERNELS:%=$(BUILD)/modules/%/sampdrv.ko)

BENCH_LIBRARY = $(BENCH_LINK) -shared -fPIC -fno-semantic-interposition -Wl,-soname,$(@F)

# The chain is built twice: in framed/, for perf, it has frame pointers.
$(BENCH_BUILD)/framed/%: BENCH_FRAMES = -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer

%/libinner.so: tests/bench/chain/inner.c tests/bench/chain/chain.h
	@mkdir -p $(@D)
	$(BENCH_LIBRARY)

%/libmiddle.so: tests/bench/chain/middle.c %/libinner.so
	$(BENCH_LIBRARY)

$(BENCH_BUILD)/chain $(BENCH_BUILD)/framed/chain: %/chain: tests/bench/chain/outer.c %/libmiddle.so
	$(BENCH_LINK)

$(BENCH_BUILD)/peak_memory $(BENCH_BUILD)/worst: $(BENCH_BUILD)/%: tests/bench/%.c
	@mkdir -p $(@D)
	$(BENCH_CC) -o $@ $<

$(BENCH_BUILD)/framed/waits: tests/workloads/waits.c
	@mkdir -p $(@D)
	$(BENCH_CC) -Wno-missing-field-initializers -pthread -o $@ $<

$(BENCH_BUILD)/execs $(BENCH_BUILD)/serve: $(BENCH_BUILD)/%: tests/bench/%
	install -D $< $@

$(BENCH_BUILD)/floor-%.ko: $(FLOOR_SOURCES)
	@mkdir -p $(@D) $(BUILD)/floor/$* && ln -sf $(abspath $^) $(BUILD)/floor/$*
	+@headers=$$(tests/vm/vm kdir $*) && \
		$(MAKE) -C $$headers M=$(abspath $(BUILD)/floor/$*) KCFLAGS=-Werror modules
	cp $(BUILD)/floor/$*/floor.ko $@
