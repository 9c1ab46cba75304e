# SPDX-License-Identifier: GPL-2.0-only
# Names and lines against other tools, on real programs. See docs/internals/testing.md.

NAMES_PACKAGES := binutils llvm g++ clang lld golang-go rustc dpkg-dev libc6-dbg libstdc++6-12-dbg \
	libjpeg62-turbo-dev libx264-dev libgmp-dev

.PHONY: test-names

$(BUILD)/tests/names/resolve: $(BUILD)/tests/names/resolve.o $(BUILD)/librunsa.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

test-names:
	@$(call install_packages,$(BUILD_PACKAGES) $(NAMES_PACKAGES))
	$(MAKE) $(PARALLEL) $(BUILD)/tests/names/resolve
	RESOLVE=$(abspath $(BUILD))/tests/names/resolve PYTHONPATH=tests/vm python3 -B tests/names/test_names.py -v
