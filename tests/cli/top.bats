#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# -top, in a terminal that tmux provides.
# shellcheck disable=SC2086 # NATIVELY is several words

load host

terminal() {
	tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@" 3>&-
}

teardown() {
	terminal capture-pane -p || true
	terminal kill-server || true
	end_started
}

# top OPTIONS...: its pid goes to the file "pid", and its status to the screen.
top() {
	mkdir -p scratch
	terminal new-session -d -x 80 -y 24 "TMPDIR=scratch sh -c 'echo \$\$ >pid
		exec runsa -top $NATIVELY -interval 0.5 $*'; echo status \$?; stty -a | grep -o ' echo '; cat"
}

screen_has() {
	terminal capture-pane -p | grep -E -- "$1"
}

sees() {
	await screen_has "$1"
}

nothing_is_left() {
	prints_nothing ls scratch
}

@test "it shows a hotspot, leads to its callers, and leaves the terminal as it was" {
	cp "$(command -v burn)" $'b\e[31m\xff'
	background ./$'b\e[31m\xff' forever
	top -pid "$PID"
	sees '^ *[0-9.]+% +[6-9][0-9.]+% +[0-9.]+% +b\\x1b\[31m\\xff +hot_a$'
	terminal send-keys Space
	sees FROZEN
	terminal send-keys Enter
	sees '^Callers of hot_a'
	sees '100.0% .* outer$'
	terminal send-keys Right
	sees '^Callers of hot_a <- outer'
	sees '100.0% .* main$'
	terminal send-keys Space c
	sees '^Containers'
	terminal send-keys Enter
	sees "100.0% +$PID  b.x1b"
	terminal resize-window -x 50 -y 12
	await eval 'terminal capture-pane -p | sed -n 12p | grep "^Enter in"'
	terminal resize-window -x 80 -y 24
	terminal send-keys q
	sees '^status 0'
	sees '^ echo'
	sees "100.0% +$PID  b.x1b"
	nothing_is_left
}

@test "it shows only the last seconds, ends with its target, and can keep them" {
	mkfifo go
	background sh -c 'read -r _ <go; burn 300; read -r _ <go'
	top -pid "$PID" -ring-buffer 2 -r kept
	sees '^No samples'
	echo >go
	await eval 'runsa -report hotspots -r kept | grep hot_a'
	sees '^Last 2.0 s: 0 samples'
	run ! screen_has Warning
	echo >go
	sees 'Collection stopped: '
	sees '^status 0'
	holds kept '.complete and .events[0].period == 4000000'
}

@test "Ctrl-C ends it, and even kill -9 leaves nothing behind" {
	background sleep 600
	top -pid "$PID"
	sees '^Last'
	terminal send-keys C-c
	sees '^status 0'
	nothing_is_left
	terminal kill-server
	await eval '! terminal has-session'
	top -pid "$PID"
	sees '^Last'
	run ! nothing_is_left
	kill -9 "$(<pid)"
	await nothing_is_left
}

@test "what keeps it from starting is said plainly" {
	refused 'needs a terminal' -top
	refused '500ms or more' -top -interval 1ms
	refused 'only a collection takes a command' -top -- true
	top -container no-such-container
	sees '^runsa: error: .*no-such-container'
	sees '^status 1'
	nothing_is_left
}
