# SPDX-License-Identifier: GPL-2.0-only
# make test-stacks: whole stacks on real programs, beside perf's.
# docs/internals/testing.md has the method.

STACKS_PACKAGES := chromium ffmpeg gmp-ecm golang-github-mattn-go-sqlite3-dev iproute2 libboost-context-dev \
	libjpeg-turbo-progs libsqlite3-dev linux-perf nginx openssl postgresql-15 qemu-utils redis-server \
	rustc wrk x264

.PHONY: test-stacks

test-stacks: $(BUILD)/stacks/conda
	@$(call install_packages,$(TEST_PACKAGES) $(STACKS_PACKAGES))
	$(MAKE) $(PARALLEL) $(BUILD)/runsa machine
	$(SUDO) tests/stacks/measure

$(BUILD)/stacks/conda:
	@command -v micromamba >/dev/null || { \
		echo "make test-stacks needs micromamba, for conda-forge's Go, Node.js, Rust and Python."; false; }
	micromamba create -y -p $(abspath $@) --override-channels -c conda-forge go-nocgo nodejs rust python=3.13
	micromamba create -y -p $(abspath $@)/node12 --override-channels -c conda-forge nodejs=12
