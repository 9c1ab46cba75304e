# SPDX-License-Identifier: GPL-2.0-only
# The runsa of old_runsa.bats, built from the repository's history. It is version 0.1.0.

OLD_COMMIT := 91ff413d35c6571ceb9b6eda22e908408f5a2585

$(BUILD)/old-runsa/runsa: tests/guest/old_runsa.mk
	$(RM) -r $(@D) && mkdir -p $(@D)/source
	git archive -o $(@D)/source.tar $(OLD_COMMIT) Makefile dkms.conf packaging uapi userspace
	tar -xf $(@D)/source.tar -C $(@D)/source
	$(MAKE) -C $(@D)/source BUILD=build build/runsa
	mv $(@D)/source/build/runsa $@ && $(RM) -r $(@D)/source $(@D)/source.tar
