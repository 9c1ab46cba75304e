# SPDX-License-Identifier: GPL-2.0-only
# What the tests of container targets share. Each copy of burn in the guest's /work has the name of
# its part, so a result shows by its processes what was sampled.
# shellcheck disable=SC2016,SC2034 # the guest expands its own variables; the tests use these

load collecting

OPTIONS='--network none --log-driver none -v /work:/work'
EVENT='-e instructions:u:sa=200003'

# boot_for_containers [VM OPTIONS]
boot_for_containers() {
	boot_with_module "${FOR_HEAVY_WORK[@]}" "$@"
	guest 'mkdir /work
		for part in decoy first second third started; do cp /usr/local/bin/burn /work/$part; done'
}

# With no systemd and no network, Podman needs telling.
start_podman() {
	guest 'modprobe overlay; rm -r /etc/cni
		printf "[engine]\ncgroup_manager = \"cgroupfs\"\nevents_logger = \"none\"\n" \
			>/etc/containers/containers.conf
		podman import -q /usr/share/images/redis.tar localhost/redis'
}

# ran RESULT PROCESS CLAIM: the process has samples, and CLAIM is true of each of its rows.
ran() {
	holds "$SHARE/$1" "rows(.process == \"$2\") | length > 0 and every($3)" \
		-group-by container,image,process,pid
}

# left_out RESULT PROCESS
left_out() {
	holds "$SHARE/$1" "balanced and samples(.process == \"$2\") == 0" -group-by process
}
