# SPDX-License-Identifier: GPL-2.0-only
# make test-jit: real Node.js, Java, .NET and Python. See docs/internals/testing.md.

RUNTIMES ?= $(CONDA_PREFIX)
DOTNET_HOME = $(RUNTIMES)/lib/dotnet
JIT_PROGRAMS := $(addprefix $(BUILD)/tests/jit/,Hot.class Hot.dll Hot.runtimeconfig.json hot.js hot.py)

.PHONY: test-jit

test-jit:
	@[ -x $(DOTNET_HOME)/dotnet ] && [ -x $(RUNTIMES)/bin/python3.12 ] || { \
		echo "This needs .NET 8 and Python 3.12, which Debian 12 does not have:"; \
		echo "  micromamba create -p ~/runtimes -c conda-forge dotnet-sdk=8 python=3.12"; \
		echo "  make test-jit RUNTIMES=~/runtimes"; false; }
	@$(call install_packages,$(TEST_PACKAGES) nodejs default-jdk-headless)
	$(MAKE) $(PARALLEL) $(BUILD)/runsa machine workloads $(JIT_PROGRAMS)
	$(SUDO) env -u SUDO_UID RUNTIMES=$(abspath $(RUNTIMES)) bats tests/jit/runtimes.bats
	RUNTIMES=$(abspath $(RUNTIMES)) tests/run 6.1/intel-v4/jit_runtimes

$(BUILD)/tests/jit/Hot.class: tests/jit/programs/Hot.java
	javac -d $(@D) $<

# The compiler alone, since a project would look for packages.
$(BUILD)/tests/jit/Hot.dll: tests/jit/programs/Hot.cs
	@mkdir -p $(@D)
	DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 $(DOTNET_HOME)/dotnet \
		$(firstword $(wildcard $(DOTNET_HOME)/sdk/*/Roslyn/bincore/csc.dll)) -nologo -optimize -out:$@ \
		$(foreach name,Private.CoreLib Runtime Console, \
			-r:$(firstword $(wildcard $(DOTNET_HOME)/shared/*/*/System.$(name).dll))) $<

$(filter %.json %.js %.py,$(JIT_PROGRAMS)): $(BUILD)/tests/jit/%: tests/jit/programs/%
	install -D -m 644 $< $@
