#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The manual's commands that need the driver or Docker.
# shellcheck disable=SC2016 # the guest expands its own variables
# Time limit: 90 minutes

load collecting
load ../manual/manual

setup_file() {
	boot_with_module --memory 2048 --cpus 1
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

# Starting a container is slow here, so one stands for all.
in_empty_folder() {
	sed -E 's/(-container |container:)[a-z]+/\1redis/' <<<"$1" >"$SHARE/line"
	guest --timeout 900 'cd "$(mktemp -d)"; mkdir build; ln -s /usr/local/bin build/workloads
		grep -q -- "-r app" /share/line || ln -s /tmp/bin/JOB app
		PID=$(pgrep redis-server) PATH=$PATH:/tmp/bin /runsa/tests/manual/perform "$(</share/line)"
		rm -r "$PWD"'
}

@test "the example of the driver's interface builds, and prints samples" {
	cd "$BATS_TEST_TMPDIR"
	ln -s "$CHECKOUT/uapi" sampdrv
	sed -n '/^```c/,/^```$/{/^```/!p}' "$CHECKOUT/docs/internals/uapi.md" >example.c
	cc -Wall -Werror -O2 -I. -o "$SHARE/example" example.c
	run -0 guest 'taskset -c 0 /share/example'
	[[ ${lines[99]} =~ ^100:\ pid\ [0-9]+\ at\ 0x[0-9a-f]+$ ]]
}

@test "the commands that need the driver or Docker work" {
	"$CHECKOUT/tests/image/pack" "$RUNSA" test "$SHARE/image.tar"
	guest --timeout 900 'start-docker; docker load -q -i /share/image.tar
		docker run -d --network host --name redis redis
		mkdir -p /sys/fs/cgroup/system.slice/nginx.service /tmp/bin
		printf "#!/bin/sh\nexec burn 20\n" >/tmp/bin/JOB; chmod +x /tmp/bin/JOB'
	each_command guest in_empty_folder
}
