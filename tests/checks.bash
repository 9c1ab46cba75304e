# SPDX-License-Identifier: GPL-2.0-only
# Checks that fail when there is nothing to check. Every bats file loads this, through its helpers.
# tests/lint/checks finds the forms that they replace.

# A failure counts on the left of a pipe and inside $(...) too. Scripts in a guest begin alike.
STRICT_SHELL='set -o pipefail; shopt -s inherit_errexit'
eval "$STRICT_SHELL"

# is_true [JQ OPTIONS] CLAIM: the jq expression has a value for standard input, and none is false or null.
# It can use every(GENERATOR; CONDITION) and every(CONDITION), which are jq's `all` but false of nothing.
is_true() {
	local values
	values=$(jq -c "${@:1:$#-1}" '
		def every(generator; condition): [generator | condition] | length > 0 and (map(select(not)) == []);
		def every(condition): every(.[]; condition);
		'"${!#}") || return
	[ -n "$values" ] && ! grep -qxE 'false|null' <<<"$values"
}

# prints_nothing COMMAND...: it succeeds, and its standard output is empty.
prints_nothing() {
	local printed
	printed=$("$@") || return
	[ -z "$printed" ] && return
	printf '%s printed:\n%s\n' "$*" "$printed"
	return 1
}
