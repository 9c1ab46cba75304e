# SPDX-License-Identifier: GPL-2.0-only
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build

BUILD_PACKAGES := gcc libc6-dev make pkgconf libdw-dev libelf-dev libevent-dev libiberty-dev \
	libjansson-dev liblzma-dev libncurses-dev libnl-genl-3-dev libpfm4-dev libudev-dev \
	libxxhash-dev libzstd-dev libzydis-dev zlib1g-dev
LIBRARIES := libelf libdw libzstd liblzma zlib libxxhash jansson libudev libnl-genl-3.0
CFLAGS ?= -O2 -g
COMPILE = -std=gnu11 -D_GNU_SOURCE -DRUNSA_VERSION='"$(VERSION)"' -I. -Iuserspace \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(LIBRARIES)))
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wno-missing-field-initializers
HARDENING := -fstack-protector-strong -D_FORTIFY_SOURCE=2
# Only -serve and -top need these. Linked in, they need not be on every machine that runsa is copied to.
LINKED_IN := $(patsubst %,-l:lib%.a,event_extra event_core ncursesw tinfo)
LDLIBS = -Wl,--as-needed,-z,relro,-z,now $(shell pkg-config --libs $(LIBRARIES)) -lpfm -liberty -lm \
	$(LINKED_IN)

SOURCES := $(wildcard userspace/*/*.c userspace/*/*/*.c)
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out userspace/itt/%,$(SOURCES)))
MODULE_SOURCES := Kbuild dkms.conf $(wildcard driver/*.c driver/*/*.[ch] uapi/*.h)

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) --no-print-directory

.PHONY: all module deps try clean
.DELETE_ON_ERROR:

all: $(BUILD)/runsa $(BUILD)/librunsa-itt.so module

include userspace/itt/itt.mk

$(BUILD)/%.o: %.c dkms.conf
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(WARNINGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# It hashes every stack, which this makes a quarter cheaper.
$(BUILD)/userspace/record/stacks.o: COMPILE += -funroll-loops
$(BUILD)/userspace/export/flamegraph.o: userspace/export/flamegraph.js

$(BUILD)/librunsa.a: $(filter-out %/cli/main.o,$(OBJECTS))
	$(RM) $@ && $(AR) qcs $@ $^

$(BUILD)/runsa: $(BUILD)/userspace/cli/main.o $(BUILD)/librunsa.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# Kbuild writes beside the sources, so each kernel gets a tree of links to them.
# $(call kbuild,HEADERS,TREE,ARGUMENTS)
kbuild = for file in $(MODULE_SOURCES); do \
		mkdir -p $(2)/$$(dirname $$file) && ln -sfn $(CURDIR)/$$file $(2)/$$file; \
	done && $(MAKE) -C $(1) M=$(abspath $(2)) $(3) modules

ifneq ($(wildcard $(KDIR)/Makefile),)
module:
	+@$(call kbuild,$(KDIR),$(BUILD)/modules/host)
	cp $(BUILD)/modules/host/sampdrv.ko sampdrv.ko
else
module:
	@echo "sampdrv.ko was left out: there are no kernel headers in $(KDIR)."
	@echo "Install them (linux-headers-$$(uname -r)), or point KDIR= at some."
endif

# $(call install_packages,NAMES): those of Debian's packages that are missing
install_packages = missing=$$(for name in $(sort $(1)); do \
		dpkg-query -Wf '$${db:Status-Status}' $$name 2>/dev/null | grep -q ^installed || echo $$name; \
	done); [ -z "$$missing" ] || { $(SUDO) apt-get update && $(SUDO) env \
		DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; }

deps:
	@$(call install_packages,$(BUILD_PACKAGES))

# Root, because Debian lets nobody else sample.
try: deps
	@$(MAKE) $(PARALLEL) -s $(BUILD)/runsa
	$(SUDO) $(BUILD)/runsa -r '$(BUILD)/r@@@{at}' -- sh -c \
		'for file in userspace/base/*.c; do $(CC) -D_GNU_SOURCE -Iuserspace -O2 -S -o /dev/null $$file; done'

clean:
	$(RM) -r $(BUILD) sampdrv.ko

include userspace/viewer/viewer.mk packaging/packaging.mk
# A package is built from a copy that has no tests.
-include tests/tests.mk tests/image/image.mk
-include $(OBJECTS:.o=.d)
