#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Podman, containerd, and Docker on cgroup v1 with a data root of its own.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load containers

teardown() {
	guest_halt
}

# selects NAME IMAGE COMMAND: both kinds of sampler find the container in which COMMAND runs /work/first.
selects() {
	in_guest "begin pmu $EVENT -container $1
		begin driverless -sampler driverless -e cpu-clock:u -F 200 -container $1
		/work/decoy 20; $3 /work/first 40
		finish pmu; finish driverless"
	for result in pmu driverless; do
		ran $result first ".container == \"$1\" and .image == \"$2\""
		left_out $result decoy
	done
}

@test "Podman's containers are named, root's and a user's" {
	boot_for_containers --podman
	start_podman
	guest "podman run -d $OPTIONS --name web redis /usr/bin/sleep 1000"
	selects web localhost/redis:latest 'podman exec web'

	in_guest "begin job $EVENT; podman run --rm $OPTIONS --name job redis /work/first 5; finish job"
	ran job first '.container == "job" and .image == "localhost/redis:latest"'

	guest 'mkdir -p /sys/fs/cgroup/delegated/shell /run/user/1000
		chown -R tester /sys/fs/cgroup/delegated /run/user/1000
		echo tester:100000:65536 | tee /etc/subuid >/etc/subgid
		cat >/usr/local/bin/rootless <<-END
			#!/bin/sh
			echo 0 >/sys/fs/cgroup/delegated/shell/cgroup.procs; cd /
			export USER=tester HOME=/home/tester XDG_RUNTIME_DIR=/run/user/1000
			exec setpriv --reuid tester --regid tester --clear-groups podman "\$@"
		END
		chmod +x /usr/local/bin/rootless
		rootless import -q /usr/share/images/redis.tar localhost/own
		rootless run -d '"$OPTIONS"' --cgroup-parent /delegated --name mine own /usr/bin/sleep 1000'
	selects mine localhost/own:latest 'rootless exec mine'
}

@test "containerd's containers are named, with the image from its database" {
	boot_for_containers
	guest 'start-docker; docker save redis | ctr -n tools image import -
		start() {
			ctr -n tools run -d --null-io --mount type=bind,src=/work,dst=/work,options=bind \
				"${@:2}" docker.io/library/redis:latest "$1" sleep 1000
		}
		start chosen; start $(printf %064d 7) --label nerdctl/name=labelled'
	selects chosen docker.io/library/redis:latest 'ctr -n tools task exec --exec-id 1 chosen'
	selects labelled docker.io/library/redis:latest \
		'ctr -n tools task exec --exec-id 1 $(printf %064d 7)'
}

@test "Docker is followed on cgroup v1, under a data root that only its command line gives" {
	# Debian's later kernels have these two only in version 2.
	local more='' other=pids
	case $VM_KERNEL in 5.10 | 6.1) more='cpuset memory' other=memory ;; esac
	boot_for_containers
	guest 'cd /sys/fs; umount cgroup; mount -t tmpfs cgroups cgroup
		for controller in blkio cpu,cpuacct devices freezer perf_event pids '"$more"'; do
			mkdir cgroup/$controller; mount -t cgroup -o $controller cgroup cgroup/$controller
		done
		[ ! -d cgroup/memory ] || echo 1 >cgroup/memory/memory.use_hierarchy # as systemd does
		sed "s|setsid dockerd|& --data-root=/elsewhere|" /usr/sbin/start-docker | sh
		docker run -d '"$OPTIONS"' --name old redis sleep 1000
		grep -q :perf_event:/docker/ /proc/$(pgrep -fx "sleep 1000")/cgroup; [ -d /elsewhere ]'
	selects old redis 'docker restart -t 0 old; docker exec old'

	in_guest "begin path $EVENT -cgroup /sys/fs/cgroup/$other/docker
		/work/decoy 20; docker exec old /work/first 20; finish path"
	ran path first '.container == "old"'
	left_out path decoy
}
