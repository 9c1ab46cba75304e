# SPDX-License-Identifier: GPL-2.0-only
# Tests on the debugging kernel, whose findings fail a command as any kernel warning does.
# shellcheck disable=SC2016 # the guest expands its own variables

export VM_KERNEL=debug
load collecting

# boot_debugging [VM OPTIONS]
boot_debugging() {
	# Expedited grace periods save waiting, and leave a missing one less time to hide in.
	# KPTI is slow to emulate.
	boot_with_module --memory 2048 --append 'unknown_nmi_panic rcupdate.rcu_expedited=1 pti=off' "$@"
}

# Prints what kmemleak finds. It suspects nothing younger than five seconds.
leaks() {
	guest "$@" 'sleep 6; cd /sys/kernel/debug; echo scan >kmemleak; echo scan >kmemleak; cat kmemleak'
}

nothing_is_left() {
	in_guest 'await "[ \$(</sys/module/sampdrv/refcnt) = 0 ]"; rmmod sampdrv
		! grep sampdrv /proc/vmallocinfo /sys/kernel/debug/kprobes/list || exit 1
		grep "debug_locks: *1" /proc/lockdep_stats'
	run -0 leaks
	[ -z "$output" ]
}
