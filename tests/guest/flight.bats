#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# VTune's command lines and the flight recorder, on Docker's containers.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load containers
load vtune

setup_file() {
	boot_for_containers
	hide_kernel_symbols
	guest start-docker
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'docker ps -aq | xargs -r docker rm -f >/dev/null'
	sweep_guest
}

@test "VTune's command lines work on processes in containers" {
	in_guest "for name in dsd redis-server; do
			cp /work/first /work/\$name
			docker run -d $OPTIONS --name in-\$name --user 65534 --cpus 0.5 redis /work/\$name forever
		done"
	vtune_lines_work 20 '.container == "in-" + .process'
	holds "$SHARE/vtune/r002hs" '.quotas[0] | .container == "in-dsd" and .cpus == 0.5 and .periods > 100'
}

@test "memory and disk are flat over 100 windows, while containers come and go" {
	in_guest --timeout 3600 "begin long -ring-buffer 2 -e cycles:u:sa=1000003; job=0"'
		churn() {
			until runsa -command status -r /tmp/long -format json | jq -ne "input.elapsed_time > $1 and $job >= $2" >/dev/null; do
				job=$((job + 1)); cat /work/first - <<<$job >/work/job$job; chmod +x /work/job$job
				docker run --rm '"$OPTIONS"' --name job$job redis /work/job$job 20
			done
		}
		measure() {
			await "(( \$(ls /tmp/long/files | wc -l) < 12 ))"
			echo $(awk "/^RssAnon/ { print \$2 }" /proc/$(</tmp/long.pid)/status) $(du -sk /tmp/long/segments | cut -f1) $job
		}
		churn 70 8; measure >/share/early; churn 200 24; measure >/share/late
		runsa -command stop -r /tmp/long; ended long'
	local early late
	read -ra early <"$SHARE/early"
	read -ra late <"$SHARE/late"
	echo "# kB of memory, kB of segments, containers: ${early[*]}, then ${late[*]}" >&3
	((late[0] < early[0] * 5 / 4 && late[1] < 4 * early[1] + 200))
	holds "$SHARE/long" '.complete and .window.dropped_time > 190'
}
