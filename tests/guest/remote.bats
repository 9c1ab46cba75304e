#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Collecting over ssh with the driver: from an sshd on the guest, and from one in a container.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load containers
load ../itt/claims
load ../itt/guest

# The image has sshd and busybox, and none of the libraries that only runsa needs.
make_image() {
	local tools=$CHECKOUT/build/target-tools root=$BATS_FILE_TMPDIR/root file
	install -D "$tools/usr/sbin/sshd" "$root/usr/sbin/sshd"
	install -D -t "$root/bin" "$tools/bin/busybox"
	install -D -t "$root/usr/bin" "$(command -v ssh)"
	for file in sh uname id ls wc head mkdir chmod mv rm; do ln -s busybox "$root/bin/$file"; done
	install -d "$root"/{etc,root,run/sshd,lib/x86_64-linux-gnu}
	install -D -t "$root/lib64" /lib64/ld-linux-x86-64.so.2
	LD_LIBRARY_PATH=$tools/usr/lib/x86_64-linux-gnu ldd "$root"/usr/{sbin/sshd,bin/ssh} |
		awk '$2 == "=>" { print $3 }' | sort -u | xargs cp -L -t "$root/lib/x86_64-linux-gnu"

	printf '%s\n' user:x:0:0::/root:/bin/sh sshd:x:900:900::/:/bin/false >"$root/etc/passwd"
	ssh-keygen -q -t ed25519 -N '' -f "$root/etc/host_key"
	ssh-keygen -q -t ed25519 -N '' -f "$root/etc/key"
	printf '%s\n' 'HostKey /etc/host_key' 'AuthorizedKeysFile /etc/key.pub' 'StrictModes no' \
		'PidFile none' 'LoginGraceTime 0' >"$root/etc/sshd_config"
	tar -C "$root" --owner=0 --group=0 -cf "$SHARE/sshd.tar" .
}

setup_file() {
	boot_for_containers
	make_image
	in_guest 'mkdir -p /opt/ssh /run/sshd /root/.ssh; tar -C /opt/ssh -xf /share/sshd.tar
		cp -n /opt/ssh/lib/x86_64-linux-gnu/* /lib/x86_64-linux-gnu; cp /opt/ssh/usr/bin/ssh /usr/bin
		cp /opt/ssh/etc/{host_key,key,key.pub,sshd_config} /etc; cat /opt/ssh/etc/passwd >>/etc/passwd
		printf "IdentityFile /etc/key\nBatchMode yes\nKexAlgorithms curve25519-sha256\n" >/root/.ssh/config
		echo "[localhost]:2222,[localhost]:2223 $(</opt/ssh/etc/host_key.pub)" >/root/.ssh/known_hosts
		/opt/ssh/usr/sbin/sshd -f /etc/sshd_config -o ListenAddress=127.0.0.1:2222
		printf "#!/bin/sh\nexec /usr/local/bin/burn 600\n" >/root/matrix; chmod +x /root/matrix
		start-docker'
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'docker ps -aq | xargs -r docker rm -f >/dev/null'
}

@test "VTune's command line counts events on the remote host" {
	in_guest 'cd /tmp
		runsa --target-system=ssh:user@localhost:2222 -collect hotspots -knob collection-type:hw-events -- ./matrix >/share/summary
		keep r000hs; left=$(ls /root/.runsa/results); [ -z "$left" ]'
	grep -q hot_a "$SHARE/summary"
	holds "$SHARE/r000hs" '.sampler == "pmu" and .complete and balanced and (split_75 | near(75; 10))'
}

@test "a container on the remote host is sampled, while -status lists the collection" {
	in_guest "docker run -d $OPTIONS --name app redis /work/first forever
		/work/decoy forever &>/dev/null &
		renice 19 \$! \$(pgrep -x first)
		there='-target-system ssh:user@localhost:2222'
		begin app \$there $EVENT -container app
		runsa \$there -status -format json >/share/status
		await 'runsa -command status -r /tmp/app -format json | jq -e \".samples.stored > 100\"'
		finish app; pkill -x decoy"
	ran app first '.container == "app"'
	left_out app decoy
	is_true '[.. | .sampler? // empty] == ["pmu"]' <"$SHARE/status"
}

@test "an sshd in a container gets a runsa, which samples a process beside it" {
	in_guest "docker import /share/sshd.tar sshd
		docker run -d --network host -v /work:/work --name box --device /dev/sampdrv \
			--cap-add SYS_ADMIN --cap-add SYS_PTRACE sshd /bin/sh -c \
			'/usr/sbin/sshd -f /etc/sshd_config -o ListenAddress=127.0.0.1:2223; exec /work/second forever'
		await 'pgrep -x second'
		collect box -target-system ssh:user@localhost:2223 $EVENT -pid 1 -duration 2
		docker exec box ls -d /root/.runsa/results"
	holds "$SHARE/box" '.sampler == "shared" and .complete and samples(.function == "hot_a") > 0'
	ran box second '.pid == 1'
}

@test "-self-check tries the remote host's samplers" {
	run -0 guest 'runsa -target-system ssh:user@localhost:2222 -self-check'
	says pmu shared timer driverless
}

@test "an instrumented program in a container on the remote host is attached late and twice" {
	import_instrumented
	with_orders 'start_instrumented app; order app open
		for name in first second; do
			order app burst=10
			begin $name -target-system ssh:user@localhost:2222 -e cycles:u:sa=200003 -no-stacks -container app
			order app serve=4
			finish $name; took app >/share/$name.took
		done'
	for name in first second; do
		tasks_hold "$SHARE/$name" "sound and counts(\"request\"; 4; 0) and counts(\"parse\"; 4; 0)
			and counts(\"session\"; 1; 1) and $(lasted_as_told $name)"
	done
}
