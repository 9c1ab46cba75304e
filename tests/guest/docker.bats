#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Programs in Docker's containers get their own names, also when container and image are gone.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

RUN='docker run --network none --log-driver none'

setup_file() {
	boot_with_module "${FOR_HEAVY_WORK[@]}"
	cc -O2 -static -o "$SHARE/static" "$CHECKOUT/tests/workloads/burn.c"
	guest 'start-docker
		image() { tar -C "$2" -c . | docker import - "$1" >/dev/null; }
		mkdir -p /app /images/{first,second}/app /images/job/{lib64,lib/x86_64-linux-gnu}
		for name in host first second; do
			objcopy --redefine-sym hot_a=${name}_a --redefine-sym hot_b=${name}_b /share/static \
				"$([ $name = host ] || echo /images/$name)/app/server"
		done
		objcopy --strip-debug --redefine-sym hot_a=job_a /usr/local/bin/burn /images/job/job
		cp -L /lib64/ld-linux-x86-64.so.2 /images/job/lib64
		cp -L /lib/x86_64-linux-gnu/libc.so.6 /images/job/lib/x86_64-linux-gnu
		for name in first second job; do image $name /images/$name; done
		rm -r /images'
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
	guest 'docker ps -aq | xargs -r docker rm -f >/dev/null'
}

referee() {
	"$CHECKOUT/tests/guest/referee.py" "$RUNSA" "$SHARE/$1" "$2"
}

@test "Redis is named as perf names it, and still is when its container is gone" {
	in_guest --timeout 900 'docker run -d --network host --name cache redis >/dev/null
		await "redis-cli ping &>/dev/null"
		load() { redis-benchmark -q -n 40000 -P 32 -t set,get,lpush,sadd -r 1000 >/dev/null; }
		load; redis-cli flushall
		perf record -e cycles:u -c 100003 -o /tmp/perf.data -p $(pgrep redis-server) &>/dev/null &
		await "[ -s /tmp/perf.data ]"; load; kill -INT $!; wait $! || true
		perf report -i /tmp/perf.data --stdio -t ";" -F sample,dso,symbol >/share/perf
		redis-cli flushall
		begin redis -e cycles:u:sa=100003 -pid $(pgrep redis-server); load
		redis-cli bgsave; await "redis-cli info persistence | grep rdb_bgsave_in_progress:0"
		docker rm -f cache; ended redis'
	holds "$SHARE/redis" '.sampler == "pmu" and .complete and .end_reason == "the target ended"
		and balanced and every(.rows[]; .container == "cache" and .pid > .inner_pid)
		and .rows[0].inner_pid == 1 and .rows[1].inner_pid > 1' \
		-group-by container,pid
	referee redis redis-server
	stacks_hold "$SHARE/redis" 'whole >= 99 and share(";main;aeMain;") >= 99' -filter inner-pid=1

	local theirs
	theirs=$(awk -F ';' '$1 + 0 { sub(/^\[.\] /, "", $3); print $1, $2, $3 }' "$SHARE/perf" |
		jq -Rnc '[inputs | [splits(" +")] | map(select(. != "")) | {samples: (.[0] | tonumber), module: .[1], function: .[2]}]
			| (map(.samples) | add) as $all | map(.percent = 100 * .samples / $all)
			| {functions: map(select(.function | test("^0x|@") | not))[:10],
			   modules: group_by(.module) | map({module: .[0].module, percent: map(.percent) | add})}')
	holds "$SHARE/redis" "$theirs as \$perf | . as \$ours
		| def share(f): \$ours | rows(f) | map(.percent) | add // 0;
		(\$perf.functions | length) == 10
		and every(\$perf.functions[]; . as \$it | share(.function == \$it.function and .module == \$it.module)
			| . > 0 and near(\$it.percent; 2))
		and every(\$perf.modules[]; . as \$it | share(.module == \$it.module) | near(\$it.percent; 4))" \
		-filter inner-pid=1
}

@test "short jobs are named and tied to their containers, after their image is removed" {
	local jobs=${SHORT_JOBS:-3}
	in_guest --timeout $((300 + 60 * jobs)) "begin jobs -sampler pmu -e cycles:u:sa=200003
		for job in \$(seq $jobs); do $RUN --rm --name job\$job job /job 25; done
		docker rmi job; finish jobs"
	holds "$SHARE/jobs" "balanced and .samples.lost == 0 and .sideband_lost == 0
		and (.rows | map(.container) | sort) == ([range($jobs) | \"job\(. + 1)\"] | sort)
		and every(.rows[]; .events[] | within(10; 5e7))" -group-by container -filter process=job
	referee jobs job
	stacks_hold "$SHARE/jobs" 'whole >= 95 and share(";main;outer;(job_a|hot_b);$") >= 95' -filter process=job
}

@test "three programs at one path keep their own names, one of them static and locked down" {
	in_guest "begin three -sampler pmu -e cycles:u:sa=200003
		/app/server 40
		$RUN --rm --name first first /app/server 40
		$RUN --rm --name second --read-only --cap-drop ALL --user 65534 second /app/server 40
		finish three"
	holds "$SHARE/three" 'rows(.function | test("_[ab]$"))
		| (map(.container + " " + .function) | sort) == ["[host] host_a", "[host] host_b",
			"first first_a", "first first_b", "second second_a", "second second_b"]
		and (map(.events[]) | add | within(5; 2.4e8))' -group-by container,function -filter process=server
}

@test "docker restart and docker rm work while their files are held" {
	in_guest "$RUN -d --name steady first /app/server forever
		begin held -sampler pmu -e cycles:u
		sampled() { await \"runsa -q -report hotspots -r /tmp/held -filter pid=\$(await 'pgrep -x server') | grep first_a\"; }
		sampled; docker restart -t 0 steady; sampled
		signal held STOP; docker rm -f steady; signal held CONT; finish held"
	holds "$SHARE/held" '(rows(.function == "first_a") | map(.pid) | unique | length) >= 2' \
		-group-by pid,function -filter container=steady
}
