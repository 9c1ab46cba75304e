# SPDX-License-Identifier: GPL-2.0-only
# make lint

LINT_PACKAGES := clang-format clang-tidy sparse shellcheck flake8 mypy man-db

ALL_FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard))
scripts_of = $(shell awk 'FNR == 1 { if (/^\#!.*$(1)/) print FILENAME; nextfile }' $(ALL_FILES))
PYTHON_FILES = $(sort $(filter %.py,$(ALL_FILES)) $(call scripts_of,python))
SHELL_FILES = $(sort $(filter %.bash,$(ALL_FILES)) $(call scripts_of,(sh|bats)))

# The rest are built by Kbuild or into QEMU, with warnings as errors.
TIDY_SOURCES := $(SOURCES) $(filter-out tests/vm/pmu/% tests/bench/floor/% tests/stress/canary/%, \
	$(wildcard tests/*/*.c tests/*/*/*.c))

LINTS := lint-format lint-layers lint-shell lint-checks lint-python lint-javascript lint-manual
.PHONY: lint lint-checkpatch lint-cycles $(LINTS) $(KERNELS:%=lint-sparse-%)

lint:
	@$(call install_packages,$(TEST_PACKAGES) $(LINT_PACKAGES))
	@$(MAKE) $(PARALLEL) $(LINTS) $(KERNELS:%=lint-sparse-%) lint-cycles \
		$(TIDY_SOURCES:%=$(BUILD)/tidy/%.ok)
	@$(MAKE) --no-print-directory lint-packages

lint-format:
	@clang-format --dry-run -Werror $(filter %.c %.h,$(ALL_FILES))

lint-layers:
	@tests/lint/layers

lint-shell:
	@shellcheck -x -P SCRIPTDIR $(SHELL_FILES)

lint-checks:
	@tests/lint/checks $(filter tests/%.bats tests/%.bash,$(ALL_FILES))

# Debian's own, whatever Python comes first on the path.
lint-python:
	@/usr/bin/flake8 $(PYTHON_FILES)
	@MYPYPATH=tests:tests/vm:tests/lint /usr/bin/mypy --strict --scripts-are-modules --cache-dir $(BUILD)/mypy \
		--no-error-summary $(PYTHON_FILES)

lint-manual:
	@! man --warnings -l docs/reference/runsa.1 docs/reference/sampdrv.4 2>&1 >/dev/null | grep .
	@tests/lint/messages

# Sparse also remarks on the kernel's own headers, so only what it says of ours counts.
$(KERNELS:%=lint-sparse-%): lint-sparse-%:
	+@headers=$$(tests/vm/vm kdir $*) && mkdir -p $(BUILD)/sparse && { \
		$(call kbuild,$$headers,$(BUILD)/sparse/$*,--no-silent C=2 KCFLAGS=-Werror); \
	} >$(BUILD)/sparse/$*.log 2>&1 || { cat $(BUILD)/sparse/$*.log; false; }
	@grep -q 'CHECK .*driver/' $(BUILD)/sparse/$*.log
	@! grep -E '(^|/)(driver/[a-z_/]+|uapi/[a-z_]+)\.[ch]:[0-9:]+ (warning|error)' $(BUILD)/sparse/$*.log

# It reads the objects that were built for sparse.
lint-cycles: lint-sparse-$(lastword $(KERNELS))
	@tests/lint/cycles $(BUILD)/sparse/$(lastword $(KERNELS))

# The script comes only with the kernel's source, so this is too slow for `make lint`.
# The driver looks for ENOSYS in saved registers, and never returns it.
lint-checkpatch:
	@$(call install_packages,$(STRESS_PACKAGES))
	@source=$$(tests/vm/vm kdir debug) && $$source/scripts/checkpatch.pl --strict --no-tree --terse \
		--no-summary --ignore ENOSYS -f $(filter %.c %.h,$(MODULE_SOURCES))

# The workloads use attributes that only gcc has.
$(BUILD)/tidy/%.ok: % .clang-tidy $(wildcard userspace/*/*.h userspace/*/*/*.h tests/*/*.h uapi/*.h)
	@tests/lint/tidy $< $(COMPILE) -Wno-unknown-attributes
	@mkdir -p $(@D) && touch $@
