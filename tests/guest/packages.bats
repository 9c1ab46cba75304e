#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The life of Debian's packages on one machine, from installing to purging. The tests go in order.
# shellcheck disable=SC2016 # the guest expands its own variables
# Time limit: 180 minutes

load collecting

DEBS=$CHECKOUT/build/deb
BUILD_SECONDS=3600

# offer DIRECTORY PACKAGE...: puts those of Debian's packages, with what they need, in /share.
offer() {
	cp -r "$("$VM" packages "${@:2}")" "$SHARE/$1"
}

# The same files under the next version, as DKMS and dpkg see it.
make_upgrade() {
	local name tree
	for name in runsa sampdrv-dkms; do
		tree=$BATS_FILE_TMPDIR/$name
		dpkg-deb -R "$DEBS/${name}_${VERSION}_amd64.deb" "$tree"
		rm "$tree/DEBIAN/md5sums"
		if [ $name = sampdrv-dkms ]; then
			mv "$tree/usr/src/sampdrv-"{"$VERSION","$NEXT"}
			sed -i "s/\b$VERSION\b/$NEXT/" "$tree/usr/src/sampdrv-$NEXT/dkms.conf" "$tree"/DEBIAN/p*
		fi
		sed -i "s/\b$VERSION\b/$NEXT/" "$tree/DEBIAN/control"
		dpkg-deb --root-owner-group -Zgzip -b "$tree" "$SHARE/upgrade/$name.deb"
	done
}

setup_file() {
	VERSION=$("$RUNSA" -version | cut -d ' ' -f 2)
	export VERSION NEXT=$VERSION.1
	VM_KERNEL=6.1 guest_boot --dkms --memory 2048
	mkdir "$SHARE"/{first,upgrade}
	cp "$DEBS"/{runsa,sampdrv-dkms}_"$VERSION"_amd64.deb "$SHARE/first"
	make_upgrade
	# shellcheck disable=SC2046 # several words
	offer libraries openssl systemd-standalone-sysusers $(dpkg-deb -f "$SHARE"/first/runsa_*.deb Depends | sed 's/([^)]*)//g; s/,//g')
	offer headers linux-headers-6.12-amd64
	guest 'rm -f /usr/local/bin/runsa sampdrv.ko
		cp /share/libraries/status /var/lib/dpkg
		(cd /var/lib/dpkg/info; touch $(sed -n "s/^Package: \(.*\)/\1.list/p" ../status))
		echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/speed
		dpkg -i /share/libraries/*.deb'
}

teardown_file() {
	guest_halt
}

@test "dpkg installs both packages, DKMS builds and signs the module, and modprobe loads it" {
	guest --timeout $BUILD_SECONDS 'dpkg -i /share/first/*.deb'
	guest 'modprobe sampdrv'
	[ "$(guest 'cat /sys/module/sampdrv/version')" = "$VERSION" ]
	[ "$(guest 'modinfo -F signer sampdrv')" = 'DKMS module signing key' ]
	guest '[ -s /var/lib/dkms/mok.pub ]'
	prints_nothing guest 'find /etc/systemd -name "runsa*"'
	guest 'grep -Ex "sampdrv:x:[0-9]{3}:" /etc/group'
}

@test "the packaged runsa profiles a container through the module" {
	in_guest --timeout 900 'start-docker; docker run -d --network host --name cache redis
		await "redis-cli ping"
		begin cache -sampler pmu -container cache
		redis-benchmark -q -n 20000 -P 32 -t set
		finish cache; docker rm -f cache'
	holds "$SHARE/cache" 'balanced and every(.rows[]; .container == "cache")' -group-by container
	stacks_hold "$SHARE/cache" 'share(";aeMain;") > 50'
}

@test "an upgrade replaces the module, and keeps a changed configuration" {
	guest --timeout $BUILD_SECONDS 'echo "# mine" >>/etc/runsa/flight-recorder.conf
		dpkg -i /share/upgrade/*.deb
		grep -qx "# mine" /etc/runsa/flight-recorder.conf
		rmmod sampdrv; modprobe sampdrv'
	[ "$(guest 'cat /sys/module/sampdrv/version')" = "$NEXT" ]
	[ "$(guest 'dkms status')" = "sampdrv/$NEXT, $(guest 'uname -r'), x86_64: installed" ]
}

@test "installing a second kernel makes DKMS build the module for it" {
	local release
	release=$(dpkg-deb -f "$SHARE"/headers/linux-headers-6.12-amd64_*.deb Depends |
		sed 's/.*linux-headers-\([^ ,]*\).*/\1/')
	# The image pre-depends on linux-base. It will not be booted, so it needs no initramfs.
	guest --timeout $BUILD_SECONDS 'dpkg -i /share/headers/linux-base_*.deb
		INITRD=No dpkg -i --skip-same-version /share/headers/*.deb'
	run -0 guest 'dkms status'
	says "sampdrv/$NEXT, $release, x86_64: installed"
	[[ $(guest "modinfo -F vermagic /lib/modules/$release/updates/dkms/sampdrv.ko*") == "$release "* ]]
}

@test "purging leaves nothing" {
	guest --timeout 900 'rmmod sampdrv; mkdir -p /var/lib/runsa/r000hs; dpkg --purge runsa sampdrv-dkms'
	run -0 guest --timeout 900 'find /boot /etc /usr /var /lib/modules/ -xdev -name "*runsa*" -o -name "*sampdrv*"
		grep -l sampdrv /lib/modules/*/modules.* || true'
	[ -z "$output" ]
	run -1 guest 'modprobe sampdrv'
}
