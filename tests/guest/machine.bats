#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The test machine itself: what a guest offers, what fails a test, and the PMU's quirks.
# shellcheck disable=SC2016 # the guest expands its own variables

load guest

teardown() {
	guest_halt
}

# Builds a module that warns as it loads, as /share/warn.ko.
build_warning() {
	echo 'obj-m := warn.o' >"$SHARE/Kbuild"
	cat >"$SHARE/warn.c" <<-'EOF'
		#include <linux/module.h>
		static int start(void) { return !WARN_ON(1); }
		module_init(start);
		MODULE_LICENSE("GPL");
	EOF
	MAKEFLAGS='' make -s -C "$("$VM" kdir "$VM_KERNEL")" M="$SHARE" modules
}

@test "run passes on a command's arguments, output and status" {
	run -3 --separate-stderr "$VM" run -- sh -c 'echo "$0"; echo error >&2; exit 3' 'one word'
	[ "$output" = 'one word' ]
	# shellcheck disable=SC2154 # run sets it
	[ "${stderr_lines[-1]}" = error ]
}

@test "a guest keeps its processes, shares a directory, and runs Redis in Docker" {
	guest_boot
	[[ $("$VM" kdir "$VM_KERNEL") == */linux-headers-"$(guest 'uname -r')" ]]
	run -1 guest 'false; true'
	run -1 guest 'touch /runsa/written'
	run -1 guest 'false | true'
	run -1 guest 'found=$(false; true)'
	guest 'seq 200000' | cmp - <(seq 200000)

	guest 'sleep 1000 >/dev/null 2>&1 &'
	guest 'pkill -x sleep'

	echo in >"$SHARE/file"
	guest 'cat /share/file /share/file >/share/twice'
	[ "$(cat "$SHARE/twice")" = $'in\nin' ]
	guest 'setpriv --reuid tester --regid tester --clear-groups touch ~tester/file /tmp/file'

	guest 'start-docker; docker run -d --network host redis'
	guest 'until redis-cli ping; do sleep 0.2; done'
	guest 'server=$(readlink /proc/$(pgrep redis-server)/exe); [ -n "$server" -a ! -e "$server" ]'
}

@test "a kernel warning fails the command that caused it, and the guest's halt" {
	guest_boot
	build_warning
	run -125 guest 'insmod /share/warn.ko'
	[[ $output == *'WARNING: '*CPU* ]]
	guest true
	run -125 guest_halt
	[[ $output == *'WARNING: '*CPU* ]]
}

@test "an unknown NMI is a failure unless it is expected, and so is its absence if it is" {
	arrived() { echo "until [ \$(dmesg | grep -c Dazed) = $1 ]; do sleep 0.1; done"; }

	guest_boot --pmu none
	guest_nmi
	guest --expect 'NMI received for unknown reason' --expect 'Dazed|power saving' "$(arrived 1)"
	guest_nmi
	run -125 guest "$(arrived 2)"
	[[ $output == *'NMI received for unknown reason'* ]]
	run -125 guest --expect 'NMI received' true
	run -125 guest_halt
}

@test "an allowed report of several lines excuses those lines, in that command alone" {
	local report='failed\n.*in the pool\n.*end$'
	warns() { printf "echo '<4>%s' >/dev/kmsg\n" "$@"; }

	guest_boot --append printk.devkmsg=on
	guest --allow "$report" "$(warns failed 'in the pool' end)"
	run -125 guest --allow "$report" "$(warns failed 'in the driver' end)"
	[[ $output == *'in the driver'* ]]
	run -125 guest --allow "$report" "$(warns failed 'in the pool' end afterwards)"
	[[ $output == *afterwards* ]]
	run -125 guest "$(warns failed 'in the pool' end)"
	[[ $output == *'in the pool'* ]]
	run -125 guest_halt
}

@test "a hang fails the command and stops the guest" {
	guest_boot
	run -125 guest --timeout 1 'sleep 1000'
	[[ $output == *'the guest hangs'* ]]
	run -125 guest true
	run -125 guest_halt
}

@test "a panic fails the command" {
	run -125 "$VM" run -- 'echo c >/proc/sysrq-trigger'
	[[ $output == *'Kernel panic'* ]]
}

@test "under --icount, time and cycles agree on 2 GHz" {
	guest_boot --icount --pmu intel-v4
	guest 'perf stat -j -o /share/stat -e task-clock,cycles,ref-cycles burn 300'
	grep '^{' "$SHARE/stat" | sed 's/^\({[^,]*\),.*/\1}/' | is_true -s '
		map(.["counter-value"] | tonumber) as [$milliseconds, $cycles, $reference] |
		($milliseconds | . > 300 and . < 315) and
		every($cycles, $reference; . / $milliseconds / 2e6 | . > 0.995 and . < 1.005)'
}

@test "under --icount, waiting for the disk takes none of the guest's time" {
	guest_boot --icount
	guest 'TIMEFORMAT="%R %U %S"; { time dd if=/dev/vda of=/dev/null bs=64k count=500 iflag=direct status=none; } 2>&1' |
		awk '{ print } END { exit !(NF == 3 && $1 < $2 + $3 + 0.02) }'
}

@test "no-interrupt: counters overflow and nothing arrives" {
	guest_boot --pmu intel-v4 --quirk no-interrupt
	guest 'perf record -q -N -B -o perf.data -e cycles:u -c 100003 burn 10; pmu_stats' |
		is_true '.overflows > 0 and .nmis == 0'
}

@test "firmware-counter: a counter is running before Linux starts" {
	guest_boot --pmu amd-core --quirk firmware-counter
	guest 'dmesg | grep "BIOS has corrupted hw-PMU"'
	guest 'modprobe msr; [ $(rdmsr -u 0xc0010203) -lt $(rdmsr -u 0xc0010203) ]'
}

@test "late-nmi: the counter has run on for 1,500 instructions when the NMI arrives" {
	guest_boot --pmu intel-v4 --quirk late-nmi
	guest 'perf record -q -N -B -o perf.data -e "{instructions,instructions}:Su" -c 1000003 burn 20
		perf script -F period | sed -n 1p' | is_true '. - 1000003 | . >= 1400 and . < 1700'
}
