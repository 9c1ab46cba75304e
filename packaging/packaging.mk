# SPDX-License-Identifier: GPL-2.0-only
# make install, make uninstall and make deb. The top-level Makefile includes this.

prefix ?= /usr/local
sysconfdir ?= $(if $(filter /usr,$(prefix)),,$(prefix))/etc
unitdir ?= $(prefix)/lib/systemd/system
udevdir ?= $(prefix)/lib/udev/rules.d
sysusersdir ?= $(prefix)/lib/sysusers.d
zshdir ?= $(prefix)/share/zsh/site-functions

DEB_PACKAGES := build-essential debhelper dh-dkms fakeroot
COMPLETIONS := $(BUILD)/completion/bash $(BUILD)/completion/zsh
MODULE_TREE = $(prefix)/src/sampdrv-$(VERSION)
UNIT = $(unitdir)/runsa-flight-recorder.service
CONFIGURATION = $(sysconfdir)/runsa/flight-recorder.conf

# SOURCE:DESTINATION, for each file that is installed as it is.
PROGRAMS = $(BUILD)/runsa:$(prefix)/bin/runsa
DATA = $(ITT_LIBRARY):$(prefix)/lib/runsa/librunsa-itt.so \
	docs/reference/runsa.1:$(prefix)/share/man/man1/runsa.1 \
	docs/reference/sampdrv.4:$(prefix)/share/man/man4/sampdrv.4 \
	$(BUILD)/completion/bash:$(prefix)/share/bash-completion/completions/runsa \
	$(BUILD)/completion/zsh:$(zshdir)/_runsa \
	packaging/60-sampdrv.rules:$(udevdir)/60-sampdrv.rules \
	packaging/sampdrv.sysusers:$(sysusersdir)/sampdrv.conf \
	$(foreach file,$(wildcard uapi/*.h),$(file):$(prefix)/include/sampdrv/$(notdir $(file))) \
	$(foreach file,$(MODULE_SOURCES),$(file):$(MODULE_TREE)/$(file))
OWN_DIRECTORIES = $(prefix)/lib/runsa $(prefix)/include/sampdrv $(sysconfdir)/runsa \
	$(addprefix $(MODULE_TREE)/,$(sort $(dir $(wildcard driver/*/*.c))) driver uapi) $(MODULE_TREE)

# $(call copy,MODE,PAIRS)
copy = for pair in $(2); do install -D -m $(1) $${pair%%:*} "$(DESTDIR)$${pair\#*:}" || exit; done

.PHONY: install uninstall deb

all: $(COMPLETIONS)

$(COMPLETIONS): $(BUILD)/completion/%: packaging/completion $(BUILD)/runsa
	@mkdir -p $(@D)
	@$^ $* >$@

install: $(BUILD)/runsa $(ITT_LIBRARY) $(COMPLETIONS)
	@$(call copy,755,$(PROGRAMS))
	@$(call copy,644,$(DATA))
	@sed 's|@prefix@|$(prefix)|; s|@configuration@|$(CONFIGURATION)|' \
		packaging/runsa-flight-recorder.service | install -D -m 644 /dev/stdin "$(DESTDIR)$(UNIT)"
	@[ -e "$(DESTDIR)$(CONFIGURATION)" ] || \
		install -D -m 644 packaging/flight-recorder.conf "$(DESTDIR)$(CONFIGURATION)"
	@echo "Installed under $(DESTDIR)$(prefix). For the module: dkms install $(MODULE_TREE)"
	@echo "For the group of its device: systemd-sysusers $(sysusersdir)/sampdrv.conf"

uninstall:
	@for pair in $(PROGRAMS) $(DATA) $(UNIT); do $(RM) "$(DESTDIR)$${pair#*:}" || exit; done
	@file="$(DESTDIR)$(CONFIGURATION)"; if cmp -s packaging/flight-recorder.conf "$$file"; then \
		$(RM) "$$file"; elif [ -e "$$file" ]; then echo "Kept $$file, which has been changed."; fi
	@for name in $(OWN_DIRECTORIES); do \
		[ ! -d "$(DESTDIR)$$name" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$$name" || exit; \
	done

# dpkg-buildpackage writes into the tree and beside it, so it is given a copy.
deb:
	@$(call install_packages,$(BUILD_PACKAGES) $(DEB_PACKAGES))
	$(RM) -r $(BUILD)/deb && mkdir -p $(BUILD)/deb/runsa-$(VERSION)
	cp -a CHANGELOG.md COPYING Kbuild Makefile README.md dkms.conf debian docs driver packaging uapi userspace \
		$(BUILD)/deb/runsa-$(VERSION)
	cd $(BUILD)/deb/runsa-$(VERSION) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	$(RM) -r $(BUILD)/deb/runsa-$(VERSION)
	@ls $(BUILD)/deb/*.deb
