#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The driver's walk, its copies and their limits. $SAMPLER says in which interrupt.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting
load ../shapes

DEEP=';main;deep;(descend;){300}work;'

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

setup() {
	USE="-sampler ${SAMPLER:=pmu}"
}

teardown() {
	sweep_guest
}

# No copy of those stacks fits the smallest ring, so only the driver can have walked them.
# The first child has no table yet, so it stays out of work().
@test "a target's tables are loaded before its first sample, and serve its later children" {
	in_guest "collect ahead $USE -buffer-size 16 -F 500 -- sh -c 'shapes 1 sorting; sleep 1; shapes 100 deep huge'"
	stacks_hold "$SHARE/ahead" "among(\";work;\") | share(\"$DEEP\") > 45 and share(\";main;huge;work;\") > 45
		and whole >= 99"
}

@test "a command's tables are loaded before its first instruction" {
	in_guest "collect first $USE -buffer-size 16 -F 2000 -- shapes 15 deep huge"
	stacks_hold "$SHARE/first" 'among(";work;") | length > 0 and whole == 100'
}

@test "recursion is whole 300 deep, and visibly cut beyond the limit" {
	in_guest "collect deep $USE -- shapes 150 deep too_deep"
	stacks_hold "$SHARE/deep" "among(\";work;\") | (share(\"$DEEP\") | . > 45 and . < 55)
		and share(\"$DEEP|^shapes;.truncated.;(descend;){511}work;\") >= 99"
}

@test "with no memory for tables, stacks are as whole" {
	in_guest "collect tight $USE -knob unwind-memory=1K -- shapes 100 sorting deep"
	stacks_hold "$SHARE/tight" "whole >= 98 and (among(\";work;\") | share(\"$DEEP\") >= 99)"
	holds "$SHARE/tight" 'balanced and .samples.lost == 0'
}

@test "kernel frames join the user's, and a kernel thread's are whole alone" {
	in_guest "umount /proc/kallsyms
		collect kernel $USE -a -F 4000 -- sh -c 'shapes 50 reading; head -c 20M /dev/zero >/var/dirty; sync'
		rm /var/dirty"
	hide_kernel_symbols
	stacks_hold "$SHARE/kernel" '(among("^shapes;.*chacha") | share(";main;reading;[^;]*read;entry_SYSCALL_64[^;]*;do_syscall_64;.*;vfs_read;") >= 99)
		and (among("^kworker") | share("^[^;]*;ret_from_fork[^;]*;(.*;)?kthread;worker_thread;") >= 80)'
}

# entries.bats goes through that code instruction by instruction.
@test "a sample in the kernel's entry code has the user's stack" {
	local calling=call
	[ "$SAMPLER" != timer ] || calling='(call|resume)' # that code holds the timer off until it has returned
	in_guest "collect entry $USE -F 10000 -- entries calls 100"
	stacks_hold "$SHARE/entry" 'share(";main;(near|detour;far);'"$calling"'_(near|far);") >= 80
		and share(";near;call_far;|;far;call_near;") == 0
		and whole + share("^entries;.broken: in the kernel.;_start;") >= 99 and whole >= 90'
}

@test "frames of any size, frameless generated code and other stacks are crossed" {
	in_guest "collect hard $USE -- sh -c 'shapes 1 sorting; sleep 1; shapes 200 ${HARD_SHAPES[*]}'"
	hard_shapes_are_true "$SHARE/hard" 95
}

@test "so is each of Go's switches of stack" {
	in_guest "collect go $USE -- sh -c 'go_switches 1; sleep 2; go_switches 1200'"
	go_switches_are_true "$SHARE/go" 95
}

@test "a goroutine whose stack a callback has moved keeps its own callers" {
	in_guest "collect moved $USE -- go_callbacks 500"
	go_callbacks_are_true "$SHARE/moved" 95
}

@test "so does one whose stack is shrunk while it assists the garbage collector" {
	in_guest "collect shrunk $USE -- go_shrinks 20"
	go_shrinks_are_true "$SHARE/shrunk" 90
}

@test "a wild stack pointer ends the stack visibly, and harms nothing" {
	in_guest "collect wild $USE -F 4000 -- shapes 60 wild"
	stacks_hold "$SHARE/wild" 'among(";wild;$") | length > 0 and share("^shapes;\\[broken[^;]*;wild;$") >= 99'
}

@test "code that replaces a library is not walked by that library's table" {
	local frame
	for frame in 24 4008; do
		cc -O2 -shared -fPIC -x c -o "$SHARE/plugin$frame.so" - <<-EOF
			void plugin$frame(void (*work)(void)) { volatile char a[$frame]; a[0] = 0; work(); a[1] = a[0]; }
		EOF
	done
	in_guest "cp /share/plugin*.so /tmp
		collect swapped $USE -- plugins 50 \$(for round in 1 2 3 4; do echo /tmp/plugin{24,4008}.so; done)"
	stacks_hold "$SHARE/swapped" 'among(";work;") | share(";main;plugin24;work;") > 45
		and share(";main;plugin4008;work;") > 45 and whole >= 99'
}

@test "programs that live 50 ms and are then deleted have whole stacks" {
	in_guest "begin brief $USE
		for job in 1 2 3 4 5 6; do cp /usr/local/bin/burn /tmp/job; echo \$job >>/tmp/job; /tmp/job 50; rm /tmp/job; done
		finish brief"
	stacks_hold "$SHARE/brief" 'whole >= 95 and share(";main;outer;hot_[ab];") >= 85' -filter process=job
}

@test "without CAP_SYS_PTRACE there are only frame pointers, and the report says so" {
	cc -O0 -o "$SHARE/framed" "$CHECKOUT/tests/workloads/burn.c"
	in_guest "cp /share/framed /tmp
		as_tester --inh-caps +perfmon --ambient-caps +perfmon \
			runsa -no-summary -sampler timer -r /tmp/sidecar -- /tmp/framed 300
		keep sidecar"
	stacks_hold "$SHARE/sidecar" 'share("^framed;\\[broken.*;main;outer;hot_[ab];") >= 95'
	holds "$SHARE/sidecar" 'warned("CAP_SYS_PTRACE")'
}
