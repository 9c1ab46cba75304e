#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Root writes in the folder "shared", where another user has left links that lead into "private".
# shellcheck disable=SC2016,SC2086 # jq expands its own variables; NATIVELY is several words

load host

OTHER=4242
QUICKLY="$NATIVELY -q -no-summary -no-stacks -e cpu-clock:u"
SAMPLE=$CHECKOUT/tests/formats/1/result

prepare() {
	mkdir -m 1777 shared
	mkdir private private/folder
	echo precious >private/file
	BEFORE=$(listing)
}

listing() {
	find private -printf '%p %u %m %s %T@\n' | sort
}

# plant TARGET NAME...: a link of the other user's.
plant() {
	local name
	for name in "${@:2}"; do
		ln -s "$PWD/private/$1" "$name"
		chown -h $OTHER "$name"
	done
}

is_untouched() {
	listing | diff <(echo "$BEFORE") -
}

@test "a result is made through no planted link, at its name or on the way to it" {
	local name
	prepare
	plant folder shared/link shared/r000hs
	plant absent shared/dangling
	ln -s shared/link mine
	for name in link link/ dangling; do
		run runsa $QUICKLY -r "shared/$name" true
		fails 1 'is in use'
	done
	for name in shared/link/out shared/link/. shared/link/a/b/r@@@ shared/dangling/out mine/out; do
		run runsa $QUICKLY -r "$name" true
		fails 1 "'$name' leads to a link or a file that another user has put there"
	done
	runsa $QUICKLY -r 'shared/r@@@hs' true
	[ -f shared/r001hs/version ]
	is_untouched
}

@test "links of root's, of the user who ran sudo and of /proc are followed" {
	prepare
	plant folder shared/link
	ln -s private/folder mine
	ln -s loop loop
	runsa $QUICKLY -r mine/first true
	SUDO_UID=$OTHER SUDO_GID=$OTHER runsa $QUICKLY -r shared/link/new/second true
	runsa $QUICKLY -r "/proc/$$/cwd/mine/third" true
	[ "$(cd private/folder && stat -c %u first new new/second third | xargs)" = "0 $OTHER $OTHER 0" ]
	run runsa $QUICKLY -r loop/out true
	fails 1 'Too many levels'
}

@test "a running collection stays in its directory, and its saves pass over planted names" {
	prepare
	begin shared/out -ring-buffer 200ms -no-stacks -e cpu-clock:u -- sleep 600
	adopt "$(pgrep -P "$PID" -x sleep)"
	mv shared/out shared/moved
	plant folder shared/out shared/moved-dump001 shared/.partial-moved-dump002
	[ "$(runsa -command dump -r shared/moved)" = shared/moved-dump003 ]
	runsa -q -command stop -r shared/moved
	holds shared/moved .complete
	holds shared/moved-dump003 .complete
	is_untouched
}

@test "links that a result's owner puts into it while root collects lead nowhere" {
	prepare
	begin shared/out -no-stacks -e cpu-clock:u -- sh -c 'until [ -e go ]; do sleep 0.05; done; burn 200'
	mv shared/out/files shared/out/segments shared/out/control shared
	plant folder shared/out/files shared/out/segments
	plant file shared/out/control
	touch go
	wait "$PID"
	rm shared/out/{files,segments}
	mv shared/files shared/segments shared/out
	holds shared/out '.complete and samples(.function == "hot_a") > 0'
	is_untouched
}

@test "-finalize adds through no planted link" {
	prepare
	cp -r "$SAMPLE" private/result
	BEFORE=$(listing)
	cp -r "$SAMPLE" shared/out
	mkdir symbols
	cp "$SAMPLE"/files/* symbols
	rm shared/out/segments/added-*
	plant result shared/link
	run runsa -finalize -r shared/link -search-dir symbols
	fails 1 'another user has put there'

	plant file shared/out/{files,segments}/partial-addition shared/out/segments/added-00000001
	run -0 runsa -finalize -r shared/out -search-dir symbols
	[ -s shared/out/segments/added-00000002 ]
	rm -r shared/out/files
	plant folder shared/out/files
	run runsa -finalize -r shared/out -search-dir symbols
	fails 1 'cannot add to the result'
	is_untouched
}

@test "-o follows no planted link, and writes to no planted file or pipe" {
	local name
	prepare
	plant file shared/file
	plant folder shared/folder
	plant absent shared/dangling
	touch shared/plain
	mkfifo shared/pipe
	chown $OTHER shared/plain shared/pipe
	for name in file folder/new dangling plain pipe; do
		run runsa -export folded -r "$SAMPLE" -o "shared/$name"
		fails 1 "'shared/$name' leads to a link or a file that another user has put there"
	done
	ln private/file shared/hard
	runsa -q -export folded -r "$SAMPLE" -o shared/hard
	[[ ! -s shared/plain && $(<private/file) == precious ]]
	is_untouched
	runsa -q -export folded -r "$SAMPLE" -o /dev/stdout | cmp - shared/hard
	runsa -q -export folded -r "$SAMPLE" -o /proc/thread-self/fd/1 | cmp - shared/hard
}
