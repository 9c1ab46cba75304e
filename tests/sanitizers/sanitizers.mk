# SPDX-License-Identifier: GPL-2.0-only
# make test-sanitized: the host's suites under ASan and UBSan. They find their programs in build/,
# so it works in a copy of the checkout, where SANITIZED=yes builds those programs with both.

SANITIZED_TREE := $(BUILD)/sanitized-tree
# The fuzz targets always have the sanitizers, and the harness runs none of runsa's code.
SANITIZED_SUITES ?= $(filter-out fuzz/% harness/%,$(HOST_SUITES))

.PHONY: test-sanitized sanitized-programs

# A helper's death need not fail a test, so each report also goes to a file, and any file fails.
# The canary shows first that both sanitizers are there, and that their reports arrive.
test-sanitized: sanitized-programs
	@$(SUDO) $(RM) -r $(SANITIZED_TREE)/findings && mkdir -m 777 $(SANITIZED_TREE)/findings
	@cd $(SANITIZED_TREE) && ! build/sanitizer-canary && ! build/sanitizer-canary integer && \
		grep -q heap-buffer-overflow findings/* && grep -q 'integer overflow' findings/* && rm findings/*
	@$(SANITIZED_TREE)/tests/run $(SANITIZED_SUITES); status=$$?; \
		! $(SUDO) grep -r '' $(SANITIZED_TREE)/findings && exit $$status

sanitized-programs: $(NODE_TOOLS)
	@$(call install_packages,$(TEST_PACKAGES))
	@mkdir -p $(SANITIZED_TREE) && cp -pu --parents $(ALL_FILES) $(SANITIZED_TREE)
	@ln -sfn $(CURDIR)/tests/node_modules $(SANITIZED_TREE)/tests/node_modules
	$(MAKE) $(PARALLEL) -C $(SANITIZED_TREE) SANITIZED=yes BUILD=build test-programs

ifdef SANITIZED
# gcc's warnings are unreliable in instrumented code, and fortified calls would bypass ASan's.
CFLAGS = -O1 -g -fno-omit-frame-pointer $(SANITIZE) -Wno-error -U_FORTIFY_SOURCE
# Linked in, the runtime travels with runsa to a remote target, and lets tests preload libraries.
LDLIBS += -no-pie -static-libasan -static-libubsan $(BUILD)/sanitizer-options.o

$(BUILD)/librunsa.a: | $(BUILD)/sanitizer-options.o
$(BUILD)/sanitizer-options.o: tests/sanitizers/options.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -DFINDINGS='"$(CURDIR)/findings"' -c -o $@ $<

test-programs: $(BUILD)/sanitizer-canary
$(BUILD)/sanitizer-canary: $(BUILD)/tests/sanitizers/canary.o $(BUILD)/librunsa.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)
endif
