# SPDX-License-Identifier: GPL-2.0-only
# What the tests of the manual share.
# Also reads: README.md docs build/workloads

MANUAL=$CHECKOUT/tests/manual

# each_command PLACE FUNCTION: calls it with each of the place's command lines, past any that fail.
each_command() {
	local lines line failed=0
	lines=$("$MANUAL/commands" "$1")
	[ -n "$lines" ]
	mapfile -t lines <<<"$lines"
	for line in "${lines[@]}"; do "$2" "$line" || failed=1; done
	echo "# $1: ${#lines[@]} commands" >&3
	[ $failed = 0 ]
}
