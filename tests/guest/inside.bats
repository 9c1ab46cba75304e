#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# runsa in a container, with each set of privileges that docs/guides/containers.md gives.
# Podman runs most of them, because Debian 12's Docker does not know CAP_PERFMON.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load containers

DEVICE='--device /dev/sampdrv'
DRIVER="$DEVICE --cap-add PERFMON --cap-add SYS_PTRACE"
BESIDE='--pid container:app'
UNFILTERED='--security-opt seccomp=unconfined'

setup_file() {
	boot_for_containers --podman
	"$CHECKOUT/tests/image/pack" "$RUNSA" test "$SHARE/image.tar"
	start_podman
	guest "podman load -q -i /share/image.tar
		podman run -d $OPTIONS --name app --read-only --cap-drop ALL --user 65534 redis /work/first forever"
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'echo 3 >/proc/sys/kernel/perf_event_paranoid; rm -rf /tmp/result'
}

# contained ENGINE PRIVILEGES RUNSA-OPTIONS: collects into $SHARE/result, with no other capability.
contained() {
	in_guest "$1 run --rm $OPTIONS -a stderr -v /tmp:/results --read-only --cap-drop ALL $2 \
		runsa -no-summary -r result $3; keep result"
}

# named SAMPLER: that sampler took the result, and burn's functions have their names.
named() {
	holds "$SHARE/result" ".sampler == \"$1\" and balanced and samples(.function == \"hot_a\") > 0"
}

@test "a sidecar gets shared, sees only its pid namespace, and ties samples to the container" {
	guest '/work/decoy forever &>/dev/null &'
	contained podman "$BESIDE $DRIVER" '-e cycles:u -duration 1'
	guest 'pkill -x decoy'
	named shared
	ran result first ".pid == 1 and .container == \"$(guest 'podman ps -q')\""
	left_out result decoy
}

@test "a sidecar gets timer, and pmu if the host has no watchdog" {
	contained podman "$BESIDE $DRIVER" '-sampler timer -e cpu-clock:u -pid 1 -duration 1'
	named timer
	guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
	contained podman "$BESIDE $DRIVER" '-e cycles:u -pid 1 -duration 1'
	named pmu
	guest 'echo 1 >/proc/sys/kernel/nmi_watchdog'
}

@test "a sidecar needs no driver" {
	contained podman "$BESIDE --cap-add SYS_ADMIN --cap-add SYS_PTRACE" '-e cycles:u -pid 1 -duration 1'
	named driverless
	guest 'echo 2 >/proc/sys/kernel/perf_event_paranoid'
	contained podman "$BESIDE --cap-add PERFMON --cap-add SYS_PTRACE $UNFILTERED" '-e cycles:u -pid 1 -duration 1'
	named driverless
	ran result first ".container == \"$(guest 'podman ps -q')\""
}

@test "without the device or a capability, it says what to add" {
	run contained podman "$BESIDE $DEVICE" '-duration 1'
	fails 1 'CAP_PERFMON' '--cap-add PERFMON'
}

@test "a command in the same container needs only CAP_PERFMON, or without the driver nothing" {
	contained podman "$DEVICE --cap-add PERFMON" '-- /work/second 100'
	named shared
	guest 'echo 2 >/proc/sys/kernel/perf_event_paranoid'
	contained podman "$UNFILTERED --user 65534" '-- /work/second 100'
	named driverless
}

@test "-cgroup works within a cgroup namespace; private files and the kernel take two more capabilities" {
	guest 'install -o nobody -m 500 /work/first /work/private'
	contained podman "$BESIDE $DRIVER --cap-add SYSLOG --cap-add DAC_READ_SEARCH" \
		'-F 5000 -cgroup /sys/fs/cgroup -- /usr/bin/runsa -version'
	left_out result first
	holds "$SHARE/result" 'samples(.module == "vmlinux" and (.function | test("^func@") | not)) > 0'
	guest 'podman exec -d app /work/private forever'
	contained podman "$BESIDE $DRIVER --cap-add DAC_READ_SEARCH" '-e cycles:u -duration 1'
	guest 'pkill -x private'
	holds "$SHARE/result" 'samples(.process == "private" and .function == "hot_a") > 0' \
		-group-by process,function
}

@test "with the host's pids, containers are selected by name" {
	for sampler in shared driverless; do
		guest 'echo 2 >/proc/sys/kernel/perf_event_paranoid'
		contained podman "--pid host $DRIVER $([ $sampler = shared ] || echo "$UNFILTERED")" \
			"-sampler $sampler -e cycles:u -container app -duration 1"
		named $sampler
		ran result first '.container == "app" and .inner_pid == 1 and .pid > 1'
		left_out result runsa
	done
}

@test "Docker loads the image and runs the sidecar, with CAP_SYS_ADMIN for CAP_PERFMON" {
	guest "podman pause app; start-docker; docker load -i /share/image.tar
		docker run -d $OPTIONS --name app --user 65534 redis /work/first forever"
	contained docker "$BESIDE $DEVICE --cap-add SYS_ADMIN --cap-add SYS_PTRACE" '-e cycles:u -pid 1 -duration 1'
	named shared
	contained docker "$BESIDE --cap-add SYS_ADMIN --cap-add SYS_PTRACE" '-e cycles:u -pid 1 -duration 1'
	named driverless
	guest 'docker rm -f app; podman unpause app'
}
