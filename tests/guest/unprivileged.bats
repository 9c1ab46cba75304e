#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A user who may sample only their own threads, on a CPU whose speed changes.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

setup_file() {
	guest_boot --icount --quirk varying-speed
	keep_perf_at_full_speed
	hide_kernel_symbols
	guest 'install -m 4755 /usr/local/bin/requests /usr/local/bin/as_root'
}

teardown_file() {
	guest_halt
}

# collect_as_tester PARANOIA NAME OPTIONS: what the command prints goes to $SHARE/time.
collect_as_tester() {
	in_guest "sysctl -q kernel.perf_event_paranoid=$1
		as_tester runsa -no-summary -no-stacks -r /tmp/$2 ${*:3} >/share/time; keep $2"
}

@test "the time of short threads is shown as not sampled, with the remedy" {
	collect_as_tester 1 threads -- requests threads 3000 200
	holds "$SHARE/threads" "(.cpu_time | within(5; $(<"$SHARE/time"))) and warned(\"short threads.* root\")
		and time(.function == \"[not sampled]\" and .process == \"requests\") > .cpu_time / 2" -group-by process,function
}

@test "so is that of a setuid program" {
	collect_as_tester 1 setuid -- as_root calls 600 1000
	holds "$SHARE/setuid" "(.not_sampled_time | within(5; $(<"$SHARE/time")))
		and .rows[0].process == \"as_root\"" -group-by process
}

@test "so is kernel mode where it may not be sampled, but not where it was left out" {
	collect_as_tester 2 forbidden -- requests calls 3000000 0
	holds "$SHARE/forbidden" "(.cpu_time | within(5; $(<"$SHARE/time"))) and .not_sampled_time > .cpu_time / 2"
	collect_as_tester 2 unwanted -e cycles:u -- requests calls 3000000 0
	holds "$SHARE/unwanted" ".cpu_time < $(<"$SHARE/time") / 2 and .not_sampled_time == 0"
}

@test "each process has its own kernel mode, and children that have ended are not taken for their parent" {
	guest 'cd /usr/local/bin; cp requests first; cp requests second
		echo "first calls 3000000 0 >/tmp/first & second calls 3000000 0 >/dev/null; wait; sleep 1; cat /tmp/first" >/tmp/job'
	collect_as_tester 2 pair -- sh /tmp/job
	holds "$SHARE/pair" "(time(.process == \"first\") - time(.process == \"second\") | fabs) < $(<"$SHARE/time") / 10
		and time(.process == \"sh\") < 0.02 and (.cpu_time | within(5; 2 * $(<"$SHARE/time")))" -group-by process
	collect_as_tester 1 forks -- requests processes 1500 200
	holds "$SHARE/forks" 'time(.process == "[children of requests]") > 0.2' -group-by process
}

@test "cycles of user mode alone give the right time, and not that at the nominal speed" {
	collect_as_tester 2 user -- requests calls 1300 1000
	holds "$SHARE/user" "(time(.function == \"request\") | within(5; $(<"$SHARE/time"))) and .not_sampled_time == 0"
}

@test "descendants are attached too, and with -no-follow-child new ones are left out" {
	in_guest 'sysctl -q kernel.perf_event_paranoid=1; mkfifo -m 666 /tmp/go
		setpriv --reuid tester --regid tester --clear-groups sh -c "(read -r _ </tmp/go; burn 300); true" &>/dev/null &
		sleep 0.2; (await "[ -e /tmp/family/segments/00000001 ]"; echo >/tmp/go) &>/dev/null &
		as_tester runsa -no-summary -no-stacks -r /tmp/family -pid "$(pgrep -o -u tester -x sh)"; keep family'
	holds "$SHARE/family" 'time(.module == "burn") | within(8; 0.3)'
	collect_as_tester 1 alone -no-follow-child -- family 50
	holds "$SHARE/alone" 'samples(.function == "in_child") == 0 and samples(.function == "in_thread") > 20'
}
