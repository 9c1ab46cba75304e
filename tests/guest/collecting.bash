# SPDX-License-Identifier: GPL-2.0-only
# Collecting in the guest. Results are read on the host, as on another machine.
# shellcheck disable=SC2016 # the guest expands its own variables

load guest
load ../results

# For the guest's scripts.
GUEST_LIBRARY='
await() { until eval "$1"; do sleep 0.1; done; }
keep() { rm -rf "/share/$1" "/tmp/$1/control"; cp -r "/tmp/$1" /share/; rm -r "/tmp/$1"; }
collect() { runsa -no-summary -r "/tmp/$1" "${@:2}"; keep "$1"; }
begin() {
	setsid runsa -no-summary -r "/tmp/$1" "${@:2}" &>"/tmp/$1.log" &
	echo $! >"/tmp/$1.pid"
	await "grep -q \"Collection started\" /tmp/$1.log || ! kill -0 $!"
	grep -q "Collection started" "/tmp/$1.log" || { cat "/tmp/$1.log"; return 1; }
}
signal() { kill "-$2" "$(<"/tmp/$1.pid")"; }
gone() { await "! grep -qs \"^State:.[^Z]\" /proc/$1/status"; }
ended() { gone "$(<"/tmp/$1.pid")"; cat "/tmp/$1.log"; rm "/tmp/$1.log"; keep "$1"; }
finish() { signal "$1" INT; ended "$1"; }
kill_cgroup() {
	local folder=/sys/fs/cgroup/$1
	if [ -e "$folder/cgroup.kill" ]; then echo 1 >"$folder/cgroup.kill"; else kill -9 $(<"$folder/cgroup.procs"); fi
}
statistic() { pmu_stats | jq ".$1"; }
as_tester() { setpriv --reuid tester --regid tester --clear-groups "$@"; }
apart() { unshare -pf --mount-proc sh -c "echo 30000 >/proc/sys/kernel/ns_last_pid; exec \"\$@\"" - "$@"; }
'

# in_guest [COMMAND OPTIONS] SCRIPT: as `guest`, and the script can also use these:
#   collect NAME OPTIONS...     a whole collection, into $SHARE/NAME
#   begin NAME OPTIONS...       starts one in the background, and waits until it samples
#   signal NAME SIGNAL          sends that one a signal
#   finish NAME, ended NAME     stop it with SIGINT, or only wait for it; then it is in $SHARE/NAME
#   apart COMMAND...            as pid 1 of a new namespace, whose other pids are over 30,000, unlike any outside
#   await CONDITION, gone PID, kill_cgroup NAME, statistic KEY, as_tester COMMAND...
in_guest() {
	guest "${@:1:$#-1}" "$GUEST_LIBRARY${!#}"
}

# Machine options for container engines and compilers. A third of their time would go into emulating
# the kernel's defences against speculation, which stay on in the driver's own suites.
# shellcheck disable=SC2034 # the tests use it
FOR_HEAVY_WORK=(--memory 2048 --append mitigations=off)

boot_with_module() {
	guest_boot "$@"
	guest 'insmod sampdrv.ko; chgrp tester /dev/sampdrv' # as udev's rule does, with a group of its own
	[ "$VM_PMU" = none ] || keep_perf_at_full_speed
}

# Reading them is most of what a short collection costs, so tests that name no kernel code go without.
hide_kernel_symbols() {
	guest 'mount --bind /dev/null /proc/kallsyms'
}

# After a test, nothing of it runs on.
sweep_guest() {
	in_guest 'pkill -CONT -x runsa || true
		for pid in $(pidof runsa burn perf family || true); do kill -9 "$pid" || true; gone "$pid"; done
		await "! pgrep -x -r R,S,D sampdrv-guard >/dev/null"; rm -rf /tmp/*'
}
