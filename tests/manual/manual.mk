# SPDX-License-Identifier: GPL-2.0-only
# make test-manual: the manual's links, and its commands. tests/manual/places says where each runs.

MANUAL_PACKAGES := curl iproute2 patch podman runc

.PHONY: test-manual manual-output

test-manual:
	@$(call install_packages,$(TEST_PACKAGES) $(MANUAL_PACKAGES))
	$(MAKE) $(PARALLEL) machine $(BUILD)/runsa workloads $(BUILD)/target-tools $(BUILD)/tests/manual/parse
	tests/run 6.1/intel-v4/manual manual/host manual/tutorial

# Writes the tutorial's output and all pictures anew.
manual-output:
	@$(call install_packages,$(TEST_PACKAGES) $(MANUAL_PACKAGES) redis-server)
	$(MAKE) $(PARALLEL) $(BUILD)/runsa $(NODE_TOOLS)
	tests/manual/isolated $(abspath tests/manual/tutorial) --update
	tests/manual/isolated $(abspath tests/manual/readme-picture)

$(BUILD)/tests/manual/parse: $(BUILD)/tests/manual/parse.o $(BUILD)/librunsa.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)
