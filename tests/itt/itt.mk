# SPDX-License-Identifier: GPL-2.0-only
# The programs of the ITT tests, and `make test-itt`. See docs/internals/testing.md.

ITT_BUILD := $(BUILD)/itt
ITT_CC = -D_GNU_SOURCE -Iuserspace $(WARNINGS) -Wno-unused-parameter -O2 -g -pthread -o $@ $<
ITT_HEADERS := tests/itt/stand_in.h userspace/itt/abi.h userspace/itt/ring.h
ITT_PROGRAMS := $(ITT_LIBRARY) $(addprefix $(ITT_BUILD)/,program program-musl forger stepper regions)

test-programs bench-programs: $(ITT_PROGRAMS)

$(ITT_BUILD)/%: tests/itt/%.c $(ITT_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(ITT_CC)

$(ITT_BUILD)/program-musl: tests/itt/program.c $(ITT_HEADERS)
	@mkdir -p $(@D)
	musl-gcc $(ITT_CC)

$(ITT_BUILD)/regions: tests/itt/regions.c
	@mkdir -p $(@D)
	$(CC) $(ITT_CC) -fopenmp -l:libomp.so.5

.PHONY: test-itt

test-itt:
	@[ -f '$(ITTAPI)/lib/libittnotify.a' ] || { \
		echo "make test-itt needs Intel's static part, which Debian does not have. Install it:"; \
		echo "    micromamba create -p DIR -c conda-forge ittapi-static"; \
		echo "and run: make test-itt ITTAPI=DIR"; false; }
	@$(call install_packages,$(TEST_PACKAGES) libdnnl-dev libtbb-dev)
	$(MAKE) $(PARALLEL) $(BUILD)/runsa $(ITT_PROGRAMS) $(addprefix $(ITT_BUILD)/,program-intel loops kernels)
	ITT_PROGRAM=program-intel tests/run cli/itt itt/long itt/libraries

$(ITT_BUILD)/program-intel: tests/itt/program.c
	@mkdir -p $(@D)
	$(CC) $(ITT_CC) -DINTEL -isystem $(ITTAPI)/include -L$(ITTAPI)/lib -littnotify -ldl

$(ITT_BUILD)/loops: tests/itt/loops.cc
	$(CXX) -O2 -DTBB_USE_PROFILING_TOOLS=1 -o $@ $< -ltbb

$(ITT_BUILD)/kernels: tests/itt/kernels.cc
	$(CXX) -O2 -o $@ $< -ldnnl
