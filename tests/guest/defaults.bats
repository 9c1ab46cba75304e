#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What runsa and its module leave alone unless they are told otherwise: who may profile, and the watchdog.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load containers

PERFMON='--inh-caps +perfmon --ambient-caps +perfmon'
WATCH='cat /proc/sys/kernel/nmi_watchdog'
PRIVILEGED="docker run --rm $OPTIONS -v /tmp:/results -v /:/host --privileged --pid host --cgroupns host --ipc host --uts host"

setup_file() {
	guest_boot --memory 2048
	guest 'insmod sampdrv.ko; stat -c "%a %U %G" /dev/sampdrv >/share/node; mkdir /work'
	keep_perf_at_full_speed
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'sysctl -q kernel.hardlockup_panic=0 kernel.perf_event_paranoid=3; chgrp root /dev/sampdrv'
	sweep_guest
}

# chooses SAMPLER SETTING [PREFIX [OPTIONS]]: runsa takes that sampler, and meanwhile the watchdog has that setting.
chooses() {
	run -0 in_guest "${3-} runsa -no-summary ${4-} -r /tmp/result -- $WATCH 2>/tmp/log; keep result"
	[ "$output" = "$2" ]
	holds "$SHARE/result" ".sampler == \"$1\""
}

@test "the device is root's alone, so CAP_PERFMON gets no more of it than of Debian's perf" {
	[ "$(<"$SHARE/node")" = '660 root root' ]
	run in_guest "as_tester $PERFMON runsa -r /tmp/refused -- true"
	fails 1 'no permission to open /dev/sampdrv, which is for root and its group' 'the group sampdrv'
	run -1 in_guest "as_tester $PERFMON runsa -self-check"
	[[ $(xargs -0 <<<"$output" | tr -s ' \n' ' ') == *'To fix run as root'*'the group sampdrv'* ]]
}

@test "it takes both the device's group and CAP_PERFMON, and a user with one is told of the other" {
	local member='setpriv --reuid tester --regid tester --groups 777'
	guest 'chgrp 777 /dev/sampdrv'
	run in_guest "as_tester $PERFMON runsa -sampler shared -r /tmp/refused -- true"
	fails 1 'usermod -aG sampdrv' '--group-add 777'
	run in_guest "$member runsa -sampler shared -r /tmp/refused -- true"
	fails 1 'no permission to open /dev/sampdrv' CAP_PERFMON
	[[ $output != *group* ]]
	chooses shared 1 "$member $PERFMON"
}

@test "a user outside the group gets driverless, where perf lets it in" {
	guest 'sysctl -q kernel.perf_event_paranoid=2'
	chooses driverless 1 "as_tester $PERFMON"
	holds "$SHARE/result" '.sampler_reason | test("for root and its group")'
}

@test "auto leaves a watchdog that is to panic, and only -sampler pmu pauses it" {
	chooses pmu 0
	guest 'sysctl -q kernel.hardlockup_panic=1'
	chooses shared 1
	holds "$SHARE/result" '.sampler_reason | test("kernel.hardlockup_panic")'
	chooses pmu 0 '' '-sampler pmu'
	[ "$(guest "$WATCH")" = 1 ]
}

@test "the self-check leaves it too" {
	guest 'sysctl -q kernel.hardlockup_panic=1'
	run -0 guest 'runsa -self-check | tr -s " \n" " "'
	says 'can pause it, but only with -sampler pmu' 'Sampler pmu Verdict unavailable' 'the best that works is shared'
	[[ $output != *'To fix'* ]]
}

@test "with the watchdog off, kernel.hardlockup_panic does not keep auto from pmu" {
	guest 'sysctl -q kernel.hardlockup_panic=1 kernel.nmi_watchdog=0'
	chooses pmu 0
	guest 'sysctl -q kernel.nmi_watchdog=1'
}

@test "a service with its own /tmp and a read-only /usr is on the host" {
	guest 'mkdir -p /sys/fs/cgroup/system.slice/recorder.service
		cat >/tmp/service <<-"END"
			echo 0 >/sys/fs/cgroup/system.slice/recorder.service/cgroup.procs
			mount -t tmpfs none /var/tmp
			mount --bind -o ro /usr /usr
			exec "$@"
		END'
	chooses pmu 0 'unshare --mount sh -e /tmp/service'
}

@test "libpfm4 keeps away from tracefs whatever LIBPFM_DISABLED_PMUS says, and a command gets the user's" {
	run -0 guest 'LIBPFM_DISABLED_PMUS=knl strace -o /share/opened -e trace=%file \
		runsa -q -no-summary -sampler shared -r /tmp/result -- printenv LIBPFM_DISABLED_PMUS
		strace -Ao /share/opened -E LIBPFM_DISABLED_PMUS=knl -e trace=%file runsa -list-events >/dev/null'
	[ "$output" = knl ]
	grep -q /dev/sampdrv "$SHARE/opened"
	run -1 grep /tracing "$SHARE/opened"
}

@test "a privileged container with the host's namespaces is not, even if it enters the host's root" {
	local entrance
	"$CHECKOUT/tests/image/pack" "$RUNSA" test "$SHARE/image.tar"
	guest 'start-docker; docker load -i /share/image.tar'
	in_guest "$PRIVILEGED runsa -no-summary -r result -- /usr/bin/runsa -version; keep result"
	holds "$SHARE/result" '.sampler == "shared" and (.sampler_reason | test("within a container"))'
	run guest "$PRIVILEGED runsa -sampler pmu -r result -- /usr/bin/runsa -version"
	fails 1 'within a container'
	guest 'cp $(command -v chroot) /work'
	for entrance in '/work/chroot /host' '/work/chroot /host nsenter -t 1 -m -n'; do
		chooses shared 1 "$PRIVILEGED -e PATH=/usr/local/bin:/usr/sbin:/usr/bin redis $entrance"
	done
}
