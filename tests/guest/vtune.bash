# SPDX-License-Identifier: GPL-2.0-only
# Command lines of VTune's users, with only the program's name changed.
# shellcheck disable=SC2016 # the guest expands its own variables

# vtune_lines_work SECONDS CLAIM: copies of burn run in the guest as redis-server and dsd. CLAIM is
# true of where their samples are.
vtune_lines_work() {
	in_guest 'mkdir /tmp/vtune; cd /tmp/vtune; cp /usr/local/bin/burn app; PID=$(pgrep redis-server)
		sampled() { await "runsa -command status -r $1 -format json | jq -e \".samples.stored > $2\""; }
		runsa -collect hotspots -target-pid $(pgrep redis-server) &>log &
		sampled r000hs 50
		runsa -command stop -r r000hs; wait $!
		runsa -collect advanced-hotspots -knob collection-detail=stack-sampling -target-pid=$PID &>>log &
		sampled r001ah 600; kill -INT $!; wait $!
		runsa -target-process dsd -collect hotspots -duration '"$1"' &>>log
		runsa -collect-with runsa -knob event-config=CPU_CLK_UNHALTED.THREAD:sa=2000003,INST_RETIRED.ANY -- ./app 50 &>>log
		[ $(grep -c " hot_a$" log) = 4 ] || { cat log; false; }
		kill -0 $PID $(pgrep dsd); keep vtune'
	local result
	for result in r000hs:redis-server r001ah:redis-server r002hs:dsd; do
		holds "$SHARE/vtune/${result%:*}" ".complete and balanced and samples(.function == \"hot_a\") > 0
			and every(.rows[]; .process == \"${result#*:}\" and $2)" -group-by container,process,function
	done
	holds "$SHARE/vtune/r001ah" '.cpi > 0 and .stacks.whole > 0'
	holds "$SHARE/vtune/r003runsa" '.complete and .events[0].period == 2000003 and .events[1].samples > 0'
}
