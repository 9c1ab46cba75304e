# SPDX-License-Identifier: GPL-2.0-only
obj-m := sampdrv.o
sampdrv-y := driver/main.o
sampdrv-y += $(addprefix driver/control/,argument.o device.o hotplug.o ioctl.o lifecycle.o \
	netlink.o stage.o)
sampdrv-y += $(addprefix driver/pmu/,amd.o counters.o intel.o nmi.o plan.o pmu.o)
sampdrv-y += $(addprefix driver/sampler/,sample.o shared.o timer.o)
sampdrv-y += $(addprefix driver/tracking/,describe.o list.o mappings.o sideband.o switches.o)
sampdrv-y += $(addprefix driver/collection/,cgroups.o collection.o cpu.o files.o scope.o)
sampdrv-y += $(addprefix driver/stack/,copy.o entry.o kernel_calls.o kernel_stack.o \
	kernel_unwind.o stack.o walk.o walk_env.o)
sampdrv-y += $(addprefix driver/code/,code_map.o rows.o spaces.o tables.o)
sampdrv-y += $(addprefix driver/base/,ring.o throttle.o tracepoints.o)

sampdrv-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)
ccflags-y := -I$(src) -I$(obj)/driver -DSAMPDRV_VERSION='"$(sampdrv-version)"' \
	-Wextra -Wno-unused-parameter -Wno-sign-compare -Wno-missing-field-initializers \
	-Wno-type-limits

# Stable kernels backport, so versions say little. Each probes/NAME.c that compiles sets HAVE_NAME.
# So does each of these functions that the kernel exports.
sampdrv-exports := find_ge_pid
sampdrv-probes := $(sort $(wildcard $(src)/driver/probes/*.c))
quiet_cmd_features = PROBE   $@
cmd_features = { echo "/* $(KERNELRELEASE) */"; for probe in $(sampdrv-probes); do \
		if $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
			-include linux/compiler_types.h -DMODULE -DKBUILD_MODNAME='"probe"' \
			-Wno-error -Wno-missing-prototypes -Wno-missing-declarations \
			-Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
			-fsyntax-only $$probe 2>/dev/null; then \
			echo "$(pound)define HAVE_$$(basename $$probe .c | tr a-z A-Z)"; \
		fi; \
	done; for name in $(sampdrv-exports); do \
		if grep -qsw $$name $(objtree)/Module.symvers; then \
			echo "$(pound)define HAVE_$$(echo $$name | tr a-z A-Z)"; \
		fi; \
	done; } > $@

$(obj)/driver/features.h: $(sampdrv-probes) FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(sampdrv-y)): $(obj)/driver/features.h
targets += driver/features.h
clean-files += driver/features.h
