#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What every sampler must do. $SAMPLER says which; guest time ignores the host's load.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting
load ../shapes

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

setup() {
	USE="-sampler ${SAMPLER:=pmu}"
	# What the lead event counts for each instruction, by the test machine's known answers.
	EVENT=cycles PER_INSTRUCTION=2
	if [ "$SAMPLER" = timer ] || [ "$VM_PMU" = none ]; then EVENT=cpu-clock PER_INSTRUCTION=1; fi
}

teardown() {
	sweep_guest
}

@test "a 75:25 workload is found within 2 points, with its total and its CPU time" {
	# At the emulator's 1 ns a byte, perf's copies of the stack would be an eighth of the CPU time.
	local stacks=-g seconds
	[ "$SAMPLER" != driverless ] || stacks=-no-stacks
	in_guest "collect split $USE $stacks -F 10000 -- bash -c 'TIMEFORMAT=%U+%S; time burn 1000' 2>/share/time"
	holds "$SHARE/split" ".sampler == \"$SAMPLER\" and .emulated and .complete and balanced
		and .samples.lost == 0 and .throttled == 0 and (split_75 | near(75; 2))"
	# Time includes the interrupts, whose cost depends on the kernel, so its own account is the referee.
	seconds=$(grep -x '[0-9.+]*' "$SHARE/time")
	holds "$SHARE/split" ".cpu_time | within(3; $seconds)"
	if [ "$EVENT" = cpu-clock ]; then
		holds "$SHARE/split" "total(\"$EVENT\") | within(3; ($seconds) * 1e9 * $PER_INSTRUCTION)"
	else
		holds "$SHARE/split" "total(\"$EVENT\") | within(6; 1e9 * $PER_INSTRUCTION)"
	fi
}

@test "so it is with stacks, on every sampler" {
	in_guest "collect stacked $USE -g -F 10000 -- burn 1000"
	# At this rate perf's ring lasts 40 ms, and the collector shares its one CPU with its helpers.
	holds "$SHARE/stacked" 'balanced and (split_75 | near(75; 2))
		and .samples.lost <= (if .sampler == "driverless" then .samples.stored / 50 else 0 end)'
	stacks_hold "$SHARE/stacked" 'among(";hot_[ab];") | whole >= 99 and (share(";main;outer;hot_a;") - 75 | fabs) <= 2'
}

@test "so is one that runs in step with the period, within 3" {
	in_guest "collect step $USE -F 10000 -- in_step 200000 6000"
	holds "$SHARE/step" 'split_75 | near(75; 3)'
}

@test "stacks are whole through libraries, the kernel, signals, threads and generated code" {
	in_guest "collect shapes $USE -F 4000 -- shapes 25 ${WHOLE_SHAPES[*]}"
	shapes_are_whole "$SHARE/shapes"
}

@test "threads, children, generated code, renaming and exec each get their own names" {
	# Time would include perf's copies of the stack, a tenth more in the thread.
	local stacks=-g
	[ "$SAMPLER/$EVENT" != driverless/cpu-clock ] || stacks=-no-stacks
	in_guest "collect family $USE $stacks -F 5000 -- family 40 burn 40"
	holds "$SHARE/family" "def place(\$process; \$thread; \$code):
			weight(.process == \$process and .thread == \$thread and
			       (.function + \" \" + .module | test(\$code))) | within(10; 4e7 * $PER_INSTRUCTION);
		place(\"family\"; \"family\"; \"^at_start family\")
		and place(\"family\"; \"worker\"; \"^in_thread family\")
		and place(\"family\"; \"family\"; \"^in_child family\")
		and place(\"family\"; \"family\"; \"anonymous\")
		and place(\"renamed\"; \"renamed\"; \"^after_renaming family\")
		and place(\"burn\"; \"burn\"; \"^hot_[ab] burn\")
		and samples(.module == \"[unknown]\") == 0" -group-by process,thread,function,module
}

@test "attaching takes a process and its later children, and nothing else" {
	in_guest "burn forever &>/dev/null &
		mkfifo /tmp/go; (read -r </tmp/go; family 20; true) &>/dev/null &
		begin attached $USE -F 5000 -pid \$!; echo >/tmp/go; ended attached"
	holds "$SHARE/attached" '.complete and .end_reason == "the target ended" and balanced
		and samples(.process == "burn") == 0 and samples(.function == "in_child") > 50' \
		-group-by process,function
}

@test "the whole system includes what was running before, and the kernel" {
	in_guest "burn forever &>/dev/null &
		dd if=/dev/urandom of=/dev/null bs=4k &>/dev/null & sleep 0.1
		umount /proc/kallsyms; collect system $USE -duration 600ms; kill \$!"
	hide_kernel_symbols
	holds "$SHARE/system" '(.elapsed_time | near(0.6; 0.05)) and balanced
		and samples(.function | test("^kallsyms")) == 0
		and samples(.process == "burn" and .function == "hot_a") > 50
		and samples(.process == "dd" and .module == "vmlinux" and (.function | test("chacha"))) > 20' \
		-group-by process,module,function
}

@test ":u and :k keep to their modes" {
	in_guest "for mode in u k; do
			collect \$mode $USE -F 5000 -e $EVENT:\$mode -- \
				sh -c 'burn 50; dd if=/dev/urandom of=/dev/null bs=4k count=500'
		done"
	# A counter's interrupt may come just after a change of mode.
	holds "$SHARE/u" 'samples(.module == "[kernel]") < 3 and samples(.module == "burn") > 200'
	holds "$SHARE/k" 'samples(.module != "[kernel]") < 4 and samples(.module == "[kernel]") > 100'
}

@test "with runsa stopped and the smallest rings, the counts balance and a new process is named" {
	in_guest "begin stalled $USE -F 5000 -buffer-size 16; signal stalled STOP
		burn forever &>/dev/null & sleep 0.5
		signal stalled CONT; sleep 0.8; finish stalled"
	holds "$SHARE/stalled" '.complete and balanced and .samples.lost > 1000 and warned("lost")
		and samples(.function == "hot_a") > 500 and samples(.module == "[unknown]") == 0'
}

@test "an absurd rate is visibly reduced, and the work gets done" {
	in_guest "collect absurd $USE -e $EVENT:sa=1000 -- burn 50"
	holds "$SHARE/absurd" '.end_reason == "the command ended" and balanced
		and (.throttled > 0 or (.notes | length) > 0) and (.warnings | length) > 0
		and (split_75 | near(75; 4)) and weight(.module == "burn") > weight(true) / 2'
}

@test "kill -9 leaves a partial result that opens with names" {
	in_guest "burn forever &>/dev/null &
		begin killed $USE -pid \$!; sleep 1.5; signal killed KILL; ended killed"
	holds "$SHARE/killed" '(.complete | not) and balanced and samples(.function == "hot_a") > 300'
}

@test "totals, CPU time and the frequency are those of the time between pauses" {
	in_guest "mkfifo /tmp/go /tmp/done
		(while read -r </tmp/go; do burn 300; echo >/tmp/done; done) &>/dev/null &
		worker=\$!
		work() { echo >/tmp/go; read -r </tmp/done; }
		begin paused $USE -F 5000 -no-stacks -start-paused -a
		for round in 1 2; do
			work; runsa -command resume -r /tmp/paused
			work; runsa -command pause -r /tmp/paused
		done
		work; runsa -command stop -r /tmp/paused; ended paused; kill \$worker"
	holds "$SHARE/paused" ".complete and balanced and .samples.lost == 0 and (.pauses | length) == 3
		and .paused_time > 0.9 and every(.events[]; .estimated | not)
		and (total(\"$EVENT\") | within(6; 6e8 * $PER_INSTRUCTION)) and (.cpu_time | within(8; 0.6))
		and (.cpu_time_source == \"timer\" or (.frequency | within(8; 2e9)))" -filter process=burn
}
