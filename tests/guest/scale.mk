# SPDX-License-Identifier: GPL-2.0-only
# make test-scale: many processes, and a long time. See docs/internals/testing.md.

.PHONY: test-scale
test-scale:
	@$(call install_packages,$(TEST_PACKAGES))
	$(MAKE) $(PARALLEL) $(BUILD)/runsa $(BUILD)/modules/6.1/sampdrv.ko $(BUILD)/bench/peak_memory workloads
	tests/run 6.1/intel-v4/scale
	@sed -n 's/^# //p' build/test-logs/6.1_intel-v4_scale.tap
