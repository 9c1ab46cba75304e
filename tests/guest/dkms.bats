#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Installing the module from the checkout, as an operator does.
# Time limit: 45 minutes

load collecting

teardown() {
	guest_halt
}

@test "dkms adds, builds and installs the module, which then takes a profile" {
	local version
	version=$("$RUNSA" -version | cut -d ' ' -f 2)
	guest_boot --dkms "${FOR_HEAVY_WORK[@]}"
	# A checkout, without what this one has had built in it.
	(cd "$CHECKOUT" && git ls-files -z | xargs -0 tar -cf "$SHARE/checkout.tar")
	in_guest --timeout 2400 "rm sampdrv.ko; mkdir checkout; tar -C checkout -xf /share/checkout.tar
		dkms install ./checkout; rm -r checkout
		modprobe sampdrv; [ \"\$(</sys/module/sampdrv/version)\" = $version ]
		collect installed -sampler pmu -F 5000 -- burn 500"
	holds "$SHARE/installed" 'balanced and (split_75 | near(75; 4))'
}
