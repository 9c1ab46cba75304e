#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The linter finds each kind of circle between the driver's files, on small trees of the same shape.
# Also reads: tests/lint/cycles

bats_require_minimum_version 1.5.0
load ../checks

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	module low/a
	module low/b '#include "driver/low/a.h"' 'a();'
	module high/c '#include "driver/low/b.h"' 'b();'
}

# module FOLDER/NAME [DECLARATION] [STATEMENT]: builds one that defines the function NAME.
module() {
	local name=${1#*/}
	mkdir -p "driver/${1%/*}"
	echo "void $name(void);" >"driver/$1.h"
	printf '#include "driver/%s.h"\n%s\nvoid %s(void) { %s }\n' "$1" "${2-}" "$name" "${3-}" >"driver/$1.c"
	cc -I. -c -o "driver/$1.o" "driver/$1.c"
}

lint() {
	LC_ALL=C "$BATS_TEST_DIRNAME/../lint/cycles" .
}

@test "modules that depend only downwards pass" {
	run -0 lint
	[ -z "$output" ]
}

@test "a circle of includes is found, also through a header" {
	echo '#include "driver/low/b.h"' >>driver/low/a.h
	run -1 lint
	[[ $output == *loop* && $output == *driver/low/a* && $output == *driver/low/b* ]]
}

@test "a circle is found that only the symbols show" {
	module low/a 'void b(void);' 'b();'
	run -1 lint
	[[ $output == *loop* && $output == *driver/low/a* && $output == *driver/low/b* ]]
}

@test "a circle of folders is found, though their modules form none" {
	module low/d '#include "driver/high/c.h"' 'c();'
	run -1 lint
	[[ $output == *loop* && $output == *driver/low/* && $output == *driver/high/* ]]
}

@test "an include that it could not follow is refused" {
	module low/b '#include "a.h"'
	run -1 lint
	[[ $output == *'name a.h by its path'* ]]
}

@test "so is a source that has not been built" {
	rm driver/low/a.o
	run -1 lint
	[[ $output == *driver/low/a.o* ]]
}
