# SPDX-License-Identifier: GPL-2.0-only
# make fuzz, and the same targets for the suite fuzz/trial. See docs/internals/fuzzing.md.

FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 600
FUZZ_NAMES := results objects generated typed containers messages
FUZZ_TARGETS ?= $(FUZZ_NAMES)
FUZZ_PACKAGES := clang libclang-rt-14-dev lld llvm-14 check xz-utils
TEST_PACKAGES += $(FUZZ_PACKAGES)
HOST_SUITES += fuzz/trial

# What the targets do not reach comes from the ordinary build, which saves a third of the time.
FUZZ_SOURCES := $(wildcard $(patsubst %,userspace/%.c,base/* events/* object/* result/* unwind/* \
	symbol/* naming/* profile/* schedule/* query/* output/* report/* export/* viewer/* \
	$(addprefix serve/,answers folder guard reply routes) \
	$(addprefix cli/,command options/* show terminal/terminal) \
	$(addprefix procfs/,cpu_mask maps proc) $(addprefix cgroup/,cpu_quota layout tree) \
	$(addprefix container/,bolt files state) control/control sampler/perf/proc runtime/itt/* \
	$(addprefix runtime/jit/,attach_java dump* file jit map message process table) \
	$(addprefix remote/,address connection inbox install job lines link proxy quote \
		receive ssh)))
FUZZ_SOURCES := $(filter-out %/embedded.c %/sandbox.c %/worker.c %/debuginfod.c %/index.c \
	%/search.c %/processor.c %/addition.c,$(FUZZ_SOURCES)) \
	driver/code/rows.c driver/stack/walk.c tests/walk/walkers.c \
	$(filter-out $(FUZZ_NAMES:%=tests/fuzz/%.c) $(wildcard $(FUZZ_NAMES:%=tests/fuzz/%_*.c)), \
		$(wildcard tests/fuzz/*.c))

# Empty vectors and cursors add 0 to NULL, which clang cannot allow apart from the rest of that check.
FUZZ_SANITIZE := -fsanitize=address,undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover=all
FUZZ_STAND_INS := file_read_text fork getpwuid kill object_init recv sandbox_run send socket socketpair
FUZZ_STAND_INS_typed := evhttp_send_reply processor_get serve_job_start
FUZZ_STAND_INS_messages := connection_open control_call

$(FUZZ)/%.o: %.c tests/fuzz/uncounted
	@mkdir -p $(@D)
	clang $(COMPILE) -Dclock_gettime=stand_in_clock_gettime -Dnanosleep=stand_in_nanosleep \
		-Wall -Wno-unknown-attributes -O1 -gline-tables-only -fno-omit-frame-pointer $(FUZZ_SANITIZE) \
		-fsanitize=fuzzer-no-link -fsanitize-coverage-ignorelist=tests/fuzz/uncounted \
		-MMD -MP -c -o $@ $<

$(FUZZ)/userspace/export/flamegraph.o: userspace/export/flamegraph.js

$(FUZZ)/libfuzzed.a: $(FUZZ_SOURCES:%.c=$(FUZZ)/%.o)
	$(RM) $@ && $(AR) qcsT $@ $^

$(foreach name,$(FUZZ_NAMES),$(eval $(FUZZ)/$(name): \
	$(patsubst %.c,$(FUZZ)/%.o,$(wildcard tests/fuzz/$(name).c tests/fuzz/$(name)_*.c))))

# At a fixed address, because the sanitizer collides with some kernels' random ones.
$(FUZZ_NAMES:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/libfuzzed.a $(BUILD)/librunsa.a
	clang $(FUZZ_SANITIZE) -fsanitize=fuzzer -fuse-ld=lld -no-pie -o $@ $(filter %.o,$^) \
		$(FUZZ)/tests/fuzz/engine.o $(FUZZ)/tests/fuzz/stand_ins.o $(filter %.a,$^) \
		$(addprefix -Xlinker --wrap=,$(FUZZ_STAND_INS) $(FUZZ_STAND_INS_$*)) \
		$(LDLIBS) -lZydis $(shell pkg-config --libs check)

# Small, so that a change is likely to hit something that is read; and the same in any checkout.
SPECIMEN := -Os -nostdlib -ffile-prefix-map=$(CURDIR)=/src -Wl,-e,start,--build-id,--eh-frame-hdr \
	-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16,-z,common-page-size=16
SPECIMEN_gcc := gcc -g -shared -fPIC
SPECIMEN_clang := clang -gdwarf-4 -shared -fPIC -fuse-ld=lld -fno-asynchronous-unwind-tables
SPECIMEN_stripped := gcc -s -shared -fPIC -fcf-protection -Wl,-z,ibtplt,--hash-style=sysv
SPECIMEN_no-tables := gcc -shared -fPIC -fno-asynchronous-unwind-tables -Wl,--default-symver
SPECIMEN_32-bit := gcc -m32 -gdwarf-3 -shared -fPIC
PACKING_zlib := zlib
PACKING_zstd := zstd
PACKING_old-zlib := zlib-gnu
SPECIMENS := $(FUZZ)/specimens
COMPILED_SPECIMENS := $(addprefix $(SPECIMENS)/,gcc clang stripped no-tables 32-bit)
PACKED_SPECIMENS := $(addprefix $(SPECIMENS)/,zlib zstd old-zlib)

$(COMPILED_SPECIMENS): $(SPECIMENS)/%: tests/fuzz/specimens/program.c
	@mkdir -p $(@D)
	$(SPECIMEN_$*) $(SPECIMEN) -o $@ $<

$(PACKED_SPECIMENS): $(SPECIMENS)/%: $(SPECIMENS)/clang
	objcopy --compress-debug-sections=$(PACKING_$*) $< $@

$(SPECIMENS)/embedded: $(SPECIMENS)/stripped $(SPECIMENS)/no-tables
	xz -0 <$(SPECIMENS)/no-tables >$@.xz
	objcopy --add-section .gnu_debugdata=$@.xz --add-gnu-debuglink=$(SPECIMENS)/no-tables $< $@

# Each leaves its package beside it.
$(SPECIMENS)/split-%: tests/fuzz/specimens/program.c
	@mkdir -p $(@D)
	clang -gdwarf-$* -gsplit-dwarf -Os -fPIC -ffile-prefix-map=$(CURDIR)=/src -c -o $@.o $<
	clang -shared -fuse-ld=lld $(SPECIMEN) -o $@ $@.o
	llvm-dwp-14 -o $@.dwp $@.dwo

$(SPECIMENS)/by-hand: tests/fuzz/specimens/by_hand.S
	@mkdir -p $(@D)
	gcc -static -s $(SPECIMEN) -o $@ $<

$(SPECIMENS)/go-%: tests/fuzz/specimens/go.S
	@mkdir -p $(@D)
	gcc -static -s -DVERSION=$* $(SPECIMEN) -o $@ $<

.PHONY: fuzz fuzz-programs
fuzz-programs: $(FUZZ_NAMES:%=$(FUZZ)/%) $(COMPILED_SPECIMENS) $(PACKED_SPECIMENS) \
	$(addprefix $(SPECIMENS)/,embedded by-hand go-2 go-16 go-20 split-4 split-5)
	@mkdir -p $(FUZZ)/findings

test-programs: $(if $(SANITIZED),,fuzz-programs)

fuzz:
	@$(call install_packages,$(BUILD_PACKAGES) $(FUZZ_PACKAGES))
	$(MAKE) $(PARALLEL) fuzz-programs
	tests/fuzz/run $(FUZZ) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

-include $(wildcard $(FUZZ)/*/*.d $(FUZZ)/*/*/*.d $(FUZZ)/*/*/*/*.d)
