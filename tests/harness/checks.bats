#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Checks can fail: the helpers of tests/checks.bash do, and the linter finds the forms that cannot.
# shellcheck disable=SC2016 # these scripts are text for the linter
# Also reads: tests/lint/checks tests/lint/shell_checks

bats_require_minimum_version 1.5.0
load ../checks

LINT=$BATS_TEST_DIRNAME/../lint/checks

# lint BODY: runs the linter on a test with that body, which begins on line 2.
lint() {
	printf '@%s "sample" {\n%s\n}\n' test "$1" >"$BATS_TEST_TMPDIR/sample.bats"
	"$LINT" "$BATS_TEST_TMPDIR/sample.bats"
}

# finds RULE BODY [LINE]: that is the only finding.
finds() {
	run -1 lint "$2"
	echo "$output"
	[[ ${#lines[@]} == 1 && $output == *"sample.bats:${3-2}: "*"[$1]" ]]
}

@test "the left of && is found wherever bash -e ignores it" {
	finds and 'a && b; c'
	finds and 'a || b && c; d'
	finds and '{ a; b && c; }; d'
	finds and 'if a; then b && c; fi; d'
	finds and 'if a; then b; else c && d; fi; e'
	finds and 'case $1 in a) b && c ;; esac; d'
	finds and 'for x in 1 2; do a && b; done'
	finds and 'f() { a && b; c; }'
	finds and 'x=$(a && b; c)'
	finds condition '{ a; b; } || c'
}

@test "so is a negation" {
	finds not '! a; b'
	finds not 'while a; do ! b; done'
	finds not-pipe '! a | grep b'
}

@test "scripts for a guest are read too, in any quotes, and their lines are counted" {
	finds and "guest 'a && b; c'"
	finds and $'in_guest --timeout 5 "a \\\n$b\n[ \\$(c) = $d ] && e\nf"' 4
	finds not $'run -0 with_module "a $b"\'\n! c; d\'' 3
	finds and 'x=$(in_guest "$SOME_LIBRARY"'"'f() { a && b; c; }')"
	finds and "SOME_LIBRARY='f() { a && b; c; }'"
	run -1 lint "guest 'if a'"
	[[ $output == *'cannot be parsed'* ]]
}

@test "what holds of nothing is found" {
	finds empty '[ -z "$(a)" ]'
	finds empty '[ "$(a)" = "$(b)" ]'
	finds empty '[ "$(a)" != 0 ]'
	finds empty 'diff <(a) <(b)'
	finds loop 'for x in $(a); do b; done'
	finds jq 'a | jq -e .b'
	finds run 'run a; b'
	finds all $'holds r \'.a and\nal'$'l(.rows[]; .b)\'' 3
	finds all 'holds r ".rows | al''l"'
}

@test "so is a reader that may leave a pipe early" {
	finds early-reader 'a | grep -q b'
	finds early-reader 'a | head -n 1'
}

@test "checks that can fail are left alone" {
	prints_nothing lint 'a && b || false; ! a || exit 1; a && return; (a && b); f() { ! a; }
		if a && ! b; then c; fi; until a && b; do c; done; a | grep b; a | is_true "every(.b)"
		[ "$(a)" = 1 ]; [ -n "$(a)" ]; for x in $(seq 3) $(a || true); do b; done
		run a; fails 1; run a; [ "$status" = 1 ]; run -0 a; run ! a; guest "a; b && c"; a && b'
}

@test "is_true needs a value, and every one true" {
	is_true '.a, .b' <<<'{"a": 0, "b": true}'
	is_true --arg name b '.[$name]' <<<'{"b": true}'
	run -1 is_true true </dev/null
	run -1 is_true '.[]' <<<'[]'
	run -1 is_true '.[]' <<<'[false, true]'
	run -1 is_true .absent <<<'{}'
	run ! is_true 'true, error' <<<'{}'
}

@test "every needs a row, and all of them true" {
	is_true 'every(. > 0) and every(.[]; . < 3)' <<<'[1, 2]'
	run -1 is_true 'every(. > 1)' <<<'[1, 2]'
	run -1 is_true 'every(.absent)' <<<'[{}]'
	run -1 is_true 'every(true)' <<<'[]'
}

@test "prints_nothing needs success and silence" {
	prints_nothing true
	run -1 prints_nothing false
	run -1 prints_nothing echo word
}

@test "a failure on the left of a pipe, or inside a substitution, is not hidden" {
	run -1 bash -ec 'source "$0"; false | true' "$BATS_TEST_DIRNAME/../checks.bash"
	run -1 bash -ec 'source "$0"; found=$(false; true)' "$BATS_TEST_DIRNAME/../checks.bash"
}
