#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# -container and -cgroup on real Docker containers, with the driver and without.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load containers

setup_file() {
	boot_for_containers
	in_guest "start-docker
		docker run -d $OPTIONS --name app redis sh -c '/work/started 10; exec sleep 1000'
		await 'pgrep -fx \"sleep 1000\"'"
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'pkill -CONT -x dockerd; pkill -CONT -x containerd'
	sweep_guest
}

@test "a container is followed through exec, a restart and its re-creation" {
	in_guest "begin pmu $EVENT -container app
		begin driverless -sampler driverless -e cpu-clock:u -F 200 -container /app
		begin by-id -sampler timer -e cpu-clock:u -F 200 -container \$(docker ps -q)
		/work/decoy 20; docker exec app /work/first 40
		docker restart -t 0 app; docker exec app /work/second 40
		docker rm -f app; docker run -d $OPTIONS --name app redis sleep 1000
		docker exec app /work/third 40
		finish pmu; finish driverless; finish by-id"
	for result in pmu driverless; do
		for part in first second third; do
			ran $result $part '(.container | test("^app")) and .image == "redis"'
		done
		left_out $result decoy
		left_out $result dockerd
	done
	holds "$SHARE/pmu" 'weight(.process == "first") | within(5; 40e6)' -group-by process
	holds "$SHARE/driverless" 'warned("first 0.1 s")'
	ran pmu started '.inner_pid > 1 and .inner_pid < 100'
	ran by-id second '.container == "app"'
	left_out by-id third
}

@test "an unknown or ambiguous name lists the candidates, and leaves no result" {
	run guest 'cd /tmp; runsa -container apq'
	fails 1 "no running container is called 'apq'" 'app ('
	run guest 'cd /tmp; runsa -pod default/web'
	fails 1 'no running pod'
	run guest 'cd /tmp; runsa -cgroup /dokcer'
	fails 1 "no cgroup '/dokcer'" '/docker'
	run guest 'cd /tmp; one=/sys/fs/cgroup/docker/$(printf fedcba%058d 1) two=${one%1}2
		mkdir $one $two; trap "rmdir $one $two" EXIT; runsa -container fedcba'
	fails 1 'ambiguous: 2 containers'
	prints_nothing guest 'ls /tmp'
}

@test "-cgroup covers the cgroups below it, and shows each by its path" {
	for sampler in pmu driverless; do
		in_guest 'cd /sys/fs/cgroup; mkdir jobs jobs-not
			in_cgroup() { (echo 0 >$1/cgroup.procs; exec "${@:2}"); }
			begin '"$sampler -sampler $sampler $EVENT"' -cgroup /sys/fs/cgroup/jobs/
			mkdir jobs/late; in_cgroup jobs/late /work/first 20; in_cgroup jobs-not /work/decoy 20
			finish '$sampler'; rmdir jobs/late jobs jobs-not'
		ran $sampler first '.container == "/jobs/late"'
		holds "$SHARE/$sampler" 'weight(.process == "first") | within(5; 20e6)' -group-by process
		left_out $sampler decoy
	done
}

@test "a command and a container are sampled together, each once" {
	for sampler in pmu driverless; do
		in_guest 'procs=$(echo /sys/fs/cgroup/docker/*/cgroup.procs)
			collect '"$sampler -sampler $sampler $EVENT"' -container app -- \
				sh -c "/work/first 20; echo 0 >$procs; /work/second 20"'
		ran $sampler first '.container == "[host]"'
		ran $sampler second '.container == "app"'
		holds "$SHARE/$sampler" '[weight(.process == "first"), weight(.process == "second")]
			| every(within(5; 20e6))' -group-by process
	done
}

@test "nested pid namespaces give host and inner pids, and an unknown layout its path" {
	in_guest 'mkdir /sys/fs/cgroup/homemade
		unshare -pf --kill-child sh -c "echo 0 >/sys/fs/cgroup/homemade/cgroup.procs
			unshare -pf /work/first forever" &>/dev/null &
		await "pgrep -x first >/share/pid"
		for sampler in pmu driverless; do collect $sampler -sampler $sampler -e cycles:u -duration 1; done
		kill -9 $!; await "! pgrep -x first"'
	for sampler in pmu driverless; do
		ran $sampler first ".container == \"/homemade\" and .pid == $(<"$SHARE/pid") and .inner_pid == 1"
	done
}

@test "stopped daemons delay nothing" {
	in_guest --timeout 60 'pkill -STOP -x dockerd; pkill -STOP -x containerd
		begin stopped '"$EVENT"' -container app
		(echo 0 >$(echo /sys/fs/cgroup/docker/*/cgroup.procs); exec /work/first 20)
		finish stopped'
	ran stopped first '.container == "app" and .image == "redis"'
}

@test "without the driver, a cgroup is sampled on a CPU that comes online" {
	in_guest 'mkdir /sys/fs/cgroup/roaming; cpu=/sys/devices/system/cpu/cpu1/online
		events() { ls -l /proc/$(</tmp/online.pid)/fd | grep -c perf_event; }
		echo 0 >$cpu; begin online -sampler driverless -e cpu-clock:u -cgroup /roaming
		before=$(events); echo 1 >$cpu; await "(( \$(events) >= before + 3 ))"
		(echo 0 >/sys/fs/cgroup/roaming/cgroup.procs; exec taskset -c 1 /work/first 40)
		finish online'
	ran online first '.container == "/roaming"'
}
