#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The tutorial, step by step, in Podman on the host.

load ../cli/host
load manual

@test "the tutorial leads to the slow line, and shows that the fix helps" {
	local line
	line=$(grep -n 'while (known' "$CHECKOUT/docs/examples/visits/visits.c" | cut -d: -f1)
	run -0 "$MANUAL/isolated" "$MANUAL/tutorial"
	grep -E "^ +[0-9,]+ +[0-9.]+s +(9[0-9]|100)\.[0-9]+% +visits\.c:$line " <<<"$output"
	grep -E '^In all .*\(-[6-9][0-9]\.[0-9]%\)$' <<<"$output"
}
