# SPDX-License-Identifier: GPL-2.0-only
# Looking for kernel addresses in a result, and in all that can be made from it.

FIND_ADDRESSES=$(dirname "${BASH_SOURCE[0]}")/find_kernel_addresses.py

# has_no_address PATH...
has_no_address() {
	local found
	found=$("$FIND_ADDRESSES" "$@") || return
	echo "$found"
	[ -z "$found" ]
}

# shows_no_address RESULT: in any export or report. It must have stacks and waits.
shows_no_address() {
	local name shown
	shown=$(mktemp -dp "$BATS_TEST_TMPDIR")
	for name in html folded pprof flamegraph firefox speedscope perf-script perfview chrome-trace; do
		"$RUNSA" -r "$1" -export $name -o "$shown/$name" 2>>"$shown/warnings" || return
	done
	for name in folded pprof flamegraph speedscope; do
		"$RUNSA" -r "$1" -export $name -waits -o "$shown/$name.waits" 2>>"$shown/warnings" || return
	done
	for name in summary hotspots hw-events callstacks top-down callers timeline waits annotate; do
		"$RUNSA" -r "$1" -report $name -format json >"$shown/$name.json" || return
	done
	"$RUNSA" -r "$1" -report annotate -filter module=vmlinux >"$shown/kernel" || return
	has_no_address "$shown"
}

# offsets_agree RESULT KALLSYMS MODULE: each frame that perf-script gives for MODULE lies in its
# function, if counted from the module's first one. The kernel's own image is "[kernel.kallsyms]".
offsets_agree() {
	"$RUNSA" -q -r "$1" -export perf-script -o "$BATS_TEST_TMPDIR/frames.$3" || return
	python3 - "$BATS_TEST_TMPDIR/frames.$3" "$2" "$3" <<-'END'
		import bisect, re, sys
		script, kallsyms, module = sys.argv[1:]
		tag = [f"[{module[:-3]}]"] if module.endswith(".ko") else []
		symbols = [line.split() for line in open(kallsyms)]
		functions = {(int(at, 16), name.split(".")[0]) for at, kind, name, *rest in symbols if kind in "tTwW" and rest == tag}
		starts = sorted(start for start, _ in functions)
		frames = set(re.findall(rf"^\t *(\w+) (\S+) \({re.escape(module)}\)$", open(script).read(), re.M))
		assert frames
		for offset, name in frames:
		    start = starts[bisect.bisect(starts, starts[0] + int(offset, 16)) - 1]
		    assert (start, name.split(".")[0]) in functions, (offset, name)
	END
}
