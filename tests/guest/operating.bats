#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# As operators run it: VTune's command lines, odd filesystems, and a flight recorder under a quota.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting
load vtune

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
	guest 'echo +cpu >/sys/fs/cgroup/cgroup.subtree_control'
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'for name in dsd redis-server; do pkill -9 -x $name || true; done'
	sweep_guest
}

@test "VTune's command lines work on another user's service" {
	in_guest 'for name in dsd redis-server; do
			cp /usr/local/bin/burn /tmp/$name; as_tester nice /tmp/$name forever &>/dev/null &
			await "pgrep -x $name"
		done'
	vtune_lines_work 0.3 '.container == "[host]"'
}

@test "on a filesystem without sockets or links, commands work and strangers are still refused" {
	truncate -s 64M "$SHARE/disk"
	/usr/sbin/mkfs.vfat "$SHARE/disk"
	run in_guest 'modprobe -a loop vfat nls_cp437 nls_ascii
		mv /share/disk /tmp; mkdir /tmp/fat; mount -o loop,umask=0 /tmp/disk /tmp/fat
		burn forever &>/dev/null &
		begin fat/out -ring-buffer 1 -e cycles:u -no-stacks -pid $!; cd /tmp/fat
		[ -f out/control ]; as_tester runsa -command stop -r out || echo "status $?"
		await "runsa -command status -format json | jq -e \".samples.stored > 50\""
		cp -r "$(runsa -command dump)" /share/dump; runsa -command stop
		gone $(<out.pid); cd /; await "umount /tmp/fat"'
	says 'only its owner and root' 'status 1'
	[ "$status" = 0 ]
	holds "$SHARE/dump" '.complete and .sampler == "shared" and samples(.function == "hot_a") > 0'
}

@test "a collector with namespaces of its own obeys through its volume, and saves into it" {
	in_guest 'mkdir /tmp/volume /tmp/inside
		unshare -mnpf --mount-proc sh -c "mount --bind /tmp/volume /tmp/inside
			exec runsa -no-summary -r /tmp/inside -ring-buffer 5 -e cycles:u -no-stacks -- burn forever" &>/dev/null &
		await "runsa -command status -r /tmp/volume -format json | jq -e \".samples.stored > 50\""
		[ "$(runsa -command dump -r /tmp/volume)" = /tmp/volume/dump001 ]
		runsa -command stop -r /tmp/volume; keep volume'
	holds "$SHARE/volume" .complete
	holds "$SHARE/volume/dump001" '.complete and samples(.function == "hot_a") > 0'
}

@test "the host's root is obeyed by a collector in a user namespace, to which it is a stranger" {
	in_guest 'echo 2 >/proc/sys/kernel/perf_event_paranoid; cd /tmp
		as_tester unshare -Ur runsa -no-summary -r rootless -sampler driverless -e cpu-clock:u -- sleep 600 &>/dev/null &
		await "[ -S rootless/control ]"; runsa -command stop -r rootless; keep rootless
		echo 3 >/proc/sys/kernel/perf_event_paranoid'
	holds "$SHARE/rootless" '.complete and .end_reason == "-command stop"'
}

@test "a full disk ends the collection with its cause, and keeps what it has" {
	run in_guest 'mkdir /tmp/small; mount -t tmpfs -o size=4m none /tmp/small; burn forever &>/dev/null &
		begin small/out -e cycles:u -no-stacks -pid $!; exec 5</tmp/small/out.log
		await "runsa -report hotspots -r /tmp/small/out | grep -q hot_a"
		cat /dev/zero >/tmp/small/filler || true
		gone $(</tmp/small/out.pid); cat <&5; cp -r /tmp/small/out /share/full; umount -l /tmp/small'
	says "cannot write to the result '/tmp/small/out': No space left"
	holds "$SHARE/full" '(.complete | not) and balanced and samples(.function == "hot_a") > 0'
}

# spike_under_quota ENTER: the guest's command ENTER moves its shell into /pod/app, and /pod has 0.2 CPUs.
spike_under_quota() {
	in_guest "mkfifo /tmp/go; ($1; read -r </tmp/go; exec burn forever) &>/dev/null &"'
		await "grep -q /pod/app /proc/$!/cgroup"; target=$!
		for kind in cgroup pid; do
			begin $kind -ring-buffer 10 -trigger "cpu>80%:2s" -e cycles:u:sa=1000003 -no-stacks \
				-$kind $([ $kind = pid ] && echo $target || echo /pod/app)
		done
		echo >/tmp/go; await "[ -d /tmp/cgroup-spike001 -a -d /tmp/pid-spike001 ]"
		for kind in cgroup pid; do finish $kind; keep $kind-spike001; done; kill $target; gone $target'
	local kind
	for kind in cgroup pid; do
		holds "$SHARE/$kind-spike001" '.complete and .rows[0].function == "hot_a"
			and (.end_reason | test("above 80% of its quota of 0.2 CPUs for 2 s"))
			and (.quotas | length) == 1 and (.quotas[0] | .cgroup == "/pod" and .cpus == 0.2
				and .throttled_periods >= 10 and .throttled_periods <= .periods and .throttled_time > 0.3)'
	done
}

@test "the trigger's share is of an ancestor's quota, and the summary shows the throttling" {
	guest 'mkdir -p /sys/fs/cgroup/pod/app; echo 20000 100000 >/sys/fs/cgroup/pod/cpu.max'
	spike_under_quota 'echo 0 >/sys/fs/cgroup/pod/app/cgroup.procs'
}

@test "so it is under version 1 of cgroups" {
	in_guest 'mkdir -p /sys/fs/cgroup/pod/app /v1; echo -cpu >/sys/fs/cgroup/cgroup.subtree_control
		await "mount -t cgroup -o cpu,cpuacct none /v1"
		mkdir -p /v1/pod/app; echo 20000 >/v1/pod/cpu.cfs_quota_us'
	spike_under_quota 'echo 0 >/v1/pod/app/cgroup.procs; echo 0 >/sys/fs/cgroup/pod/app/cgroup.procs'
}

@test "with no target, the share is of the machine" {
	in_guest 'begin machine -ring-buffer 5 -trigger "cpu>75%:0.5s" -sampler timer -F 100 -no-stacks
		burn forever &>/dev/null &
		await "[ -d /tmp/machine-spike001 ]"; pkill -x burn; finish machine; keep machine-spike001'
	holds "$SHARE/machine-spike001" '.complete and (.end_reason | test("the machine above 75% of 1 CPU for"))'
}
