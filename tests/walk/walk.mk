# SPDX-License-Identifier: GPL-2.0-only
# What the tests of the two stack walkers need beyond other unit tests.

WALKERS := tests/walk/walkers.o driver/code/rows.o driver/stack/walk.o
%/driver/stack/walk.o: COMPILE += -include tests/walk/kernel.h
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

$(BUILD)/sanitized/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(WARNINGS) $(SANITIZE) -O1 -g -MMD -MP -c -o $@ $<

# At a fixed address, because the sanitizer collides with some kernels' random ones.
$(BUILD)/tests/unit/walk_hostile_test $(BUILD)/tests/unit/walk_rules_test: $(BUILD)/%: \
		$(addprefix $(BUILD)/sanitized/,%.o $(WALKERS) \
		$(patsubst %,userspace/unwind/%.o,walk walk_links walk_switch walk_unruled expression frame lookahead)) $(BUILD)/tests/unit/unit.o $(BUILD)/librunsa.a
	$(CC) $(SANITIZE) -no-pie -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

STEPPED_gcc-O2 := gcc -O2
STEPPED_gcc-O0 := gcc -O0 -no-pie -fcf-protection
STEPPED_gcc-static := gcc -O2 -static
STEPPED_clang-O2 := clang -O2 -fuse-ld=lld
STEPPED_clang-O0 := clang -O0 -fuse-ld=lld
STEPPED_no-tables := gcc -O2 -static -fno-asynchronous-unwind-tables
STEPPED_traps := clang -O2 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables \
	-fsanitize=signed-integer-overflow -fsanitize-trap=all
STEPPED_musl := musl-gcc -O2
STEPPED_musl-static := musl-gcc -O2 -static
STEPPED := $(addprefix $(BUILD)/tests/walk/,throw chain unruly unruly-framed \
	$(addprefix tour-,gcc-O2 gcc-O0 gcc-static clang-O2 clang-O0 no-tables traps musl musl-static))

$(BUILD)/tests/walk/tour-%: tests/walk/programs/tour.c
	@mkdir -p $(@D)
	$(STEPPED_$*) -D_GNU_SOURCE -Wall -Werror -pthread -Wl,-z,lazy -o $@ $<

$(BUILD)/tests/walk/throw: tests/walk/programs/throw.cc
	@mkdir -p $(@D)
	g++ -O2 -Wall -Werror -o $@ $<

$(BUILD)/tests/walk/unruly $(BUILD)/tests/walk/unruly-framed: tests/walk/programs/unruly.c
	@mkdir -p $(@D)
	gcc -O2 $(if $(filter %-framed,$@),-fno-omit-frame-pointer) -Wall -Werror -Wl,-z,now -o $@ $< -lgmp

$(BUILD)/tests/walk/chain: $(wildcard tests/walk/programs/chain/*)
	$(call go_build,$(<D),$@)

$(BUILD)/tests/unit/walk_test: $(addprefix $(BUILD)/,tests/unit/walk_test.o $(WALKERS) \
		tests/walk/stepper.o tests/walk/tracee.o tests/unit/unit.o librunsa.a) | $(STEPPED)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

-include $(wildcard $(BUILD)/driver/*/*.d $(BUILD)/sanitized/*/*.d $(BUILD)/sanitized/*/*/*.d)
