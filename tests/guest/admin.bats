#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The administrator's view of the driver, and the self-check.
# shellcheck disable=SC2016 # the guest expands its own variables

load guest

TESTER='setpriv --reuid tester --regid tester --clear-groups'

setup_file() {
	guest_boot
	cat >"$SHARE/helpers" <<-'EOF'
		# await COMMAND...: repeats it until it succeeds.
		await() { until "$@" 2>/dev/null; do sleep 0.05; done; }

		# begin RUNSA OPTION...: starts a collection into /tmp/result, and sets $owner to its pid.
		begin() {
			rm -rf /tmp/result /tmp/log
			"$@" -r /tmp/result -finalization-mode none >/dev/null 2>/tmp/log &
			owner=$!
			await grep -q 'Collection started' /tmp/log
		}

		# follow FORMAT: follows into /tmp/news/FORMAT, and sets $follower to the pid. That goes to /share
		# only at the end: on new kernels, a 9p file that is read while it is written can stay empty.
		follow() {
			mkdir -p /tmp/news
			runsa -status -follow -format "$1" >"/tmp/news/$1" 2>"/tmp/news/$1.log" &
			follower=$!
			await grep -q Following "/tmp/news/$1.log"
		}

		only_id() { runsa -status -format csv | sed -n '2s/,.*//p'; }
		trap 'kill $(jobs -p) 2>/dev/null || :; wait; [ ! -d /tmp/news ] || { cp /tmp/news/* /share; rm -r /tmp/news; }' EXIT
	EOF
}

teardown_file() {
	guest_halt
}

with_module() {
	guest --timeout 120 ". /share/helpers; [ -d /sys/module/sampdrv ] || insmod sampdrv.ko; $1"
}

without_module() {
	guest --timeout 120 ". /share/helpers; [ ! -d /sys/module/sampdrv ] || rmmod sampdrv; $1"
}

# says TEXT: the output has it, however its lines were wrapped.
says() {
	[[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] || {
		printf 'no "%s" in:\n%s\n' "$1" "$output"
		return 1
	}
}

@test "without the module, listing, following and stopping say how to load it" {
	for action in -status '-status -follow' '-stop-collection 1'; do
		run -1 without_module "runsa $action"
		says 'the sampdrv module is not loaded'
		says 'modprobe sampdrv'
	done
}

@test "wrong usage is refused before the driver is asked" {
	for options in '-status -format xml' '-stop-collection one' '-stop-collection 1 -follow'; do
		run -2 without_module "runsa $options"
		says 'what to do'
	done
}

@test "an idle driver lists nothing, in each format" {
	run -0 with_module 'runsa -status; runsa -status -format csv >/share/csv
		runsa -status -format json >/share/json'
	says 'no collections'
	[ "$(wc -l <"$SHARE/csv")" = 1 ]
	is_true '.collections == []' <"$SHARE/json"
}

@test "collections are listed with owner, sampler, state, age and each CPU's counts" {
	run -0 with_module 'runsa -sampler timer -r /tmp/other -no-summary -a 2>/tmp/other.log &
		await grep -q "Collection started" /tmp/other.log
		begin runsa -sampler pmu -e cycles,instructions -a
		echo $owner >/share/owner
		burn 50
		runsa -status -format json >/share/json
		runsa -status'
	says '2 collections'
	says "$(<"$SHARE/owner") root runsa pmu 2"
	is_true --argjson owner "$(<"$SHARE/owner")" '.collections |
		map(.sampler) == ["timer", "pmu"] and .[0].id < .[1].id and .[0].age > .[1].age and
		.[1].pid == $owner and (.[1].cpus | map(.stored) | add > 0) and
		every(.user == "root" and .state == "running" and (.cpus | map(.cpu)) == [0, 1]) and
		every(.[].cpus[]; .taken == .stored + .lost + .filtered)' <"$SHARE/json"
}

@test "an owner's name stays text in every format" {
	with_module 'name=$(printf "=a,\"\033[1m\n\377")
		ln -s "$(command -v runsa)" "/tmp/$name"
		follow text
		begin "/tmp/$name" -sampler timer -a
		runsa -status >/share/table
		runsa -status -format csv >/share/csv
		runsa -status -format json >/share/json
		await grep -q started /tmp/news/text'
	grep -F '=a,"\x1b[1m\x0a\xff' "$SHARE/table"
	grep -F '=a,"\x1b[1m\x0a\xff' "$SHARE/text"
	is_true '.collections[0].name | startswith("=a,\"")' <"$SHARE/json"
	python3 - "$SHARE/csv" <<-'EOF'
		import csv, sys
		rows = list(csv.DictReader(open(sys.argv[1], encoding="utf-8", newline="")))
		assert [row["CPU"] for row in rows] == ["0", "1"], rows
		assert [(None in row, row["Sampler"]) for row in rows] == [(False, "timer")] * 2, rows
		assert "\x1b" not in rows[0]["Name"] and not rows[0]["Name"].startswith("="), rows
	EOF
}

@test "the owner of a stopped collection keeps a whole result and exits 0" {
	run -0 with_module 'begin runsa -sampler pmu -a
		burn 50
		runsa -stop-collection "$(only_id)"
		wait $owner
		cat /tmp/log /proc/sys/kernel/nmi_watchdog
		runsa -report summary -format json -r /tmp/result >/share/json'
	says 'an administrator stopped it'
	[ "${lines[-1]}" = 1 ]
	is_true '.complete and .samples.stored > 0' <"$SHARE/json"
}

@test "an unknown collection cannot be stopped, nor one that has ended" {
	run -1 with_module 'runsa -stop-collection 4000000000'
	says 'there is no collection 4000000000'
	says 'runsa -status'
	run -1 with_module 'begin runsa -sampler timer -a
		kill -STOP $owner
		id=$(only_id)
		runsa -stop-collection "$id"
		runsa -status
		runsa -stop-collection "$id" || { kill -CONT $owner; exit 1; }'
	says 'ended (administrator)'
	says 'has already ended'
}

@test "a follower lists what exists, and then hears of each stop, start and throttling" {
	with_module 'begin runsa -sampler timer -F 1 -a
		follow text; follow csv; follow json
		runsa -stop-collection "$(only_id)"
		wait $owner
		rate=$(sysctl -n kernel.perf_event_max_sample_rate)
		sysctl -q kernel.perf_event_max_sample_rate=500
		runsa -sampler shared -e cycles:u:sa=50000 -r /tmp/fast -no-summary -- burn 100
		sysctl -q kernel.perf_event_max_sample_rate="$rate"
		for format in text csv json; do await grep -q "stopped.*owner" /tmp/news/$format; done'
	is_true -s 'map([.event, .sampler, .ending]) | .[:4] == [["listed", "timer", null],
		["stopped", "timer", "administrator"], ["started", "shared", null],
		["throttled", "shared", null]] and .[-1] == ["stopped", "shared", "owner"]' <"$SHARE/json"
	[ "$(cut -d, -f2 "$SHARE/csv" | uniq | xargs)" = 'Event listed stopped started throttled stopped' ]
	grep -E 'collection [0-9]+ started: sampler shared, pid [0-9]+, user root, name runsa' "$SHARE/text"
}

@test "a follower that falls behind says so, lists again and goes on" {
	with_module 'limit=$(sysctl -n net.core.rmem_max)
		echo 4608 >/proc/sys/net/core/rmem_max
		follow json
		echo "$limit" >/proc/sys/net/core/rmem_max
		kill -STOP $follower
		overrun() { grep -Eq "^\S+ +16 +(\S+ +){6}[1-9]" /proc/net/netlink; }
		until overrun; do begin runsa -sampler timer -a; kill -KILL $owner; wait $owner || :; done
		begin runsa -sampler shared -a
		kill -CONT $follower
		await grep -q "listed.*shared" /tmp/news/json
		kill $owner
		await grep -q "stopped.*shared" /tmp/news/json'
	grep 'some events were missed' "$SHARE/json.log"
}

@test "a follower ends when the module is unloaded" {
	run -1 with_module 'follow text; rmmod sampdrv; wait $follower'
	grep 'the sampdrv module was unloaded' "$SHARE/text.log"
}

@test "only the host's administrator may list, follow or stop" {
	run -0 with_module 'begin runsa -sampler timer -a
		id=$(only_id)
		for outsider in "'"$TESTER"'" "unshare --user --map-root-user" "unshare --pid --fork"; do
			for action in -status "-status -follow" "-stop-collection $id"; do
				$outsider runsa $action 2>&1 >>/share/leaked || echo "status $?"
			done
		done
		runsa -status -format json >/share/json'
	[ "$(grep -c 'error: no permission' <<<"$output")" = 9 ]
	[ "$(grep -c 'what to do: .*CAP_SYS_ADMIN' <<<"$output")" = 9 ]
	[ "$(grep -cx 'status 1' <<<"$output")" = 9 ]
	[ ! -s "$SHARE/leaked" ]
	is_true '.collections | map(.state) == ["running"]' <"$SHARE/json"
}

@test "another network namespace is told why it sees no driver" {
	run -1 with_module 'unshare --net runsa -status'
	says 'network namespace'
}

@test "a lone, stripped runsa checks all four samplers under sudo, and leaves nothing behind" {
	guest 'sysctl -q kernel.perf_event_max_sample_rate=100000'
	keep_perf_at_full_speed
	run -0 with_module 'mkdir /tmp/lone /tmp/scratch
		strip -o /tmp/lone/runsa "$(command -v runsa)"
		SUDO_UID=$(id -u tester) SUDO_GID=$(id -g tester) TMPDIR=/tmp/scratch /tmp/lone/runsa -self-check
		rmdir /tmp/scratch
		if pgrep runsa-workload; then exit 1; fi
		grep -qx 1 /proc/sys/kernel/nmi_watchdog'
	says "Kernel $(guest 'uname -r')"
	says "the same as runsa's"
	says 'lockdown none'
	says 'hypervisor QEMU, emulated'
	says 'the NMI watchdog is on'
	says 'passed: 4 of 4 samplers right'
	[[ $output != *'To fix'* ]]
}

@test "without the module or root, the self-check names the setting, and passes once that is changed" {
	run -1 without_module "sysctl -q kernel.perf_event_paranoid=3; $TESTER runsa -self-check"
	says 'Module not loaded'
	says 'modprobe sampdrv'
	says 'sysctl kernel.perf_event_paranoid=2'
	says 'no sampler gave a right profile'
	run -0 without_module "sysctl -q kernel.perf_event_paranoid=2; $TESTER runsa -self-check"
	says 'Sampler pmu Verdict unavailable: the sampdrv module is not loaded'
	says 'the best that works is driverless'
}

@test "the self-check tells an unprivileged user what the module needs" {
	run -1 with_module "sysctl -q kernel.perf_event_paranoid=3; $TESTER runsa -self-check"
	says "the same as runsa's; no permission to open /dev/sampdrv"
	says 'To fix run as root, or with CAP_PERFMON'
}

@test "the self-check notices a module of another version" {
	run -1 with_module 'echo 0.0.1 >/tmp/version
		unshare --mount sh -c "mount --bind /tmp/version /sys/module/sampdrv/version
			TMPDIR=/absent runsa -self-check"'
	says "version 0.0.1, which is not runsa's"
	says 'set TMPDIR'
}

@test "a profile with the wrong split fails the self-check" {
	run -1 without_module 'cp "$(command -v runsa)" /tmp/skewed
		light=$(nm /tmp/skewed | sed -n "s/ . workload_light$//p")
		printf "\303" | dd of=/tmp/skewed bs=1 seek=$((0x$light)) conv=notrunc status=none # ret
		/tmp/skewed -self-check'
	says 'Verdict WRONG: the split is'
	says 'a sampler gave a wrong profile'
}

@test "an interrupted self-check stops, and leaves nothing behind" {
	run -0 with_module 'mkdir /tmp/scratch
		TMPDIR=/tmp/scratch runsa -self-check &
		await pkill -STOP -P $! runsa-workload
		kill $!
		wait $! || echo "status $?"
		rmdir /tmp/scratch
		! pgrep runsa-workload'
	says 'the self-check was cut short'
	says 'status 1'
}

@test "without a PMU the self-check passes on the timer, and under lockdown it asks for a signature" {
	(
		guest_boot --pmu none
		trap guest_halt EXIT
		run -0 guest 'insmod sampdrv.ko; runsa -self-check'
		says 'PMU none'
		says 'Sampler pmu Verdict unavailable: this machine has no usable performance counters'
		says "turn on the virtual machine's PMU"
		says 'passed: 2 of 4 samplers right, 0 wrong; the best that works is timer'
		run guest 'rmmod sampdrv; echo integrity >/sys/kernel/security/lockdown
			'"$TESTER"' runsa -self-check'
		says 'lockdown integrity; modules must be signed'
		says 'sign it'
		run -1 guest 'insmod sampdrv.ko'
		guest 'dmesg | grep "unsigned module loading is restricted"'
		run -1 guest 'runsa -sampler timer -- true'
		says 'runsa: error: '
		says 'runsa: what to do: '
		says 'this kernel takes only signed ones'
		says 'mokutil --import'
		says 'man 4 sampdrv'
		guest_halt
	)
}
