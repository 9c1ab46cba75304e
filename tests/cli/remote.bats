#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Collecting over ssh, against a real sshd on loopback.
# shellcheck disable=SC2016,SC2086,SC2030,SC2031 # other shells expand their own variables; NATIVELY is several words

load host
load ../remote/sshd

TYPIST=$CHECKOUT/tests/remote/typist.py

setup_file() {
	start_sshd
	export THERE="-target-system ssh:user@localhost:$PORT" THEIR_HOME=$SITE/home/user
}

teardown_file() {
	stop_sshd
}

as() {
	runsa -target-system "ssh:$1@localhost:$PORT" "${@:2}"
}

nothing_is_left_there() {
	prints_nothing ls "$THEIR_HOME/.runsa/results"
}

# begin OPTIONS...: a collection in the background, which is sampling when this returns.
begin() {
	background runsa $THERE $NATIVELY "$@"
	await grep -q 'Collection started' log
}

has_samples_there() {
	holds "$(echo "$THEIR_HOME"/.runsa/results/*/result)" '.samples.stored > 0'
}

# ended STATUS: waits for the collection in the background, and makes its log the output.
ended() {
	status=0
	wait "$PID" || status=$?
	output=$(<log)
	[ "$status" = "$1" ] || { echo "$output"; false; }
}

fetch_as_told() {
	eval "$(sed -n 's/.* until you run: //p' log)"
}

@test "a collection runs there over one login, and its result and summary are here" {
	run -0 --separate-stderr runsa $THERE $NATIVELY -F 5000 -- burn 2000
	says driverless hot_a hot_b
	[[ ${stderr-} == *'Installing runsa'*'Collection started, into r000hs'*'Collection stopped'* ]]
	holds r000hs '.complete and balanced and (split_75 | near(75; 7))'
	[ "$(wc -l <logins)" = 1 ]
	prints_nothing find r000hs "$THEIR_HOME/.runsa" -perm /077
	nothing_is_left_there
}

@test "names of generated code come back too" {
	begin -jit-attach -no-summary -app-working-dir "$THEIR_HOME" -- jit dump load=mine await=go
	await eval 'holds "$(echo "$THEIR_HOME"/.runsa/results/*/result)" "samples(.function == \"mine\") > 0"'
	touch "$THEIR_HOME/go"
	ended 0
	holds r000hs 'samples(.function == "mine") > 0 and samples(.module == "[anonymous]") == 0'
}

@test "what is installed is used again, and repaired" {
	as user -list-events >/dev/null
	run -0 as user -list-events
	[[ $output != *Installing* ]]
	truncate -s 1000 "$THEIR_HOME"/.runsa/*/libc.so.6
	rm "$THEIR_HOME"/.runsa/*/libdw*
	run -0 as user -list-events
	says Installing cpu-clock
}

@test "a copy of runsa installs itself, with rivals, where it is told" {
	local place="$PWD/it's a: \$place" rivals=() rival
	cp "$RUNSA" copy
	for rival in 1 2 3; do
		./copy $THERE -target-install-dir "$place" $NATIVELY -q -no-summary true &
		rivals+=($!)
	done
	for rival in "${rivals[@]}"; do wait "$rival"; done
	[ "$(echo r*hs)" = 'r000hs r001hs r002hs' ]
	cmp copy "$place"/runsa-0/*/runsa
	prints_nothing find "$place" -name 'partial*'
}

@test "VTune's command line gets the remote host's own answer" {
	script "$THEIR_HOME/matrix" 'exec burn 300'
	run runsa --target-system=ssh:user@localhost:$PORT -collect hotspots -knob collection-type:hw-events -- ./matrix
	local status_there=$status output_there=$output
	run runsa -collect hotspots -knob collection-type:hw-events -r here -- "$THEIR_HOME/matrix"
	[ "$status_there" = "$status" ]
	if [ "$status" = 0 ]; then
		holds r000hs '.complete and .events[0].name != "cpu-clock"'
	else
		[ "$output_there" = "${output/error: /error: on localhost: }" ]
		[ ! -e r000hs ]
	fi
	nothing_is_left_there
}

@test "a remote host needs no library, no tar and no POSIX login shell, and may be noisy" {
	as bare $NATIVELY -q -no-summary -r bare -F 5000 -- /bin/burn 500
	holds bare '.complete and samples(.function == "hot_a") > 0'
	run -0 --separate-stderr as noisy $NATIVELY -no-summary -r noisy -- echo 'only this!'
	[ "$output" = 'only this!' ]
	[[ ${stderr-} == *'ssh: \x1b[31mred'* ]]
	holds noisy .complete
}

@test "the command gets its arguments, input and environment unchanged" {
	local words=('two words' '' "it's" '"' $'new\nline' '$HOME' '`id`' '*' "\\" '!' -r $'\xff\xfe' "$(printf %100000s '')")
	as noisy $NATIVELY -q -no-summary -- printf '%s\0' "${words[@]}" >printed
	cmp printed <(printf '%s\0' "${words[@]}")

	head -c 1000000 /dev/urandom >bytes
	runsa $THERE $NATIVELY -q -no-summary cat <bytes >printed
	cmp printed bytes

	local look='env | grep -v "^SSH_\|^_=\|^SHLVL" | sort; umask; ls /proc/self/fd; grep ^Sig[BI] /proc/self/status'
	runsa $THERE $NATIVELY -q -no-summary -- sh -c "$look" >profiled
	ssh -p "$PORT" user@localhost "$look" | diff - profiled
}

@test "the command's status and the remote host's errors come back" {
	run -0 runsa $THERE $NATIVELY -- sh -c 'exit 7'
	run -255 runsa $THERE $NATIVELY -return-app-exitcode -- sh -c 'exit 255'
	run runsa $THERE $NATIVELY -r none -- no-such-program
	fails 1 "on localhost: cannot run 'no-such-program'"
	run runsa $THERE -r none -sampler best
	fails 2 "no sampler 'best'"
	[ ! -e none ]
	nothing_is_left_there
}

@test "a name that is in use is refused before any login" {
	mkdir taken
	touch taken/mine
	run runsa $THERE $NATIVELY -r taken true
	fails 1 "'taken' is in use"
	[ ! -e logins ]
}

@test "Ctrl-C at a terminal stops a collection of a pid, and the result comes back" {
	background burn forever
	TERM=xterm run -0 "$TYPIST" ' samples, ' $'\003' -- runsa $THERE $NATIVELY -pid "$PID"
	says 'Collection stopped: Ctrl-C' 'echo is on'
	holds r000hs '.complete and .end_reason == "Ctrl-C"'
	kill -0 "$PID"
}

@test "a signal to the whole process group does not cut the link" {
	background setsid runsa $THERE $NATIVELY -- sleep 600
	await grep -q 'Collection started' log
	kill -TERM -- "-$PID"
	ended 0
	holds r000hs '.complete and .end_reason == "SIGTERM"'
}

@test "ssh asks once for the host key and the password, and Ctrl-C ends a prompt" {
	export SSH_OPTIONS="-oBatchMode=no -oPubkeyAuthentication=no -oUserKnownHostsFile=$PWD/known"
	local command=(runsa -target-system "ssh:typist@localhost:$PORT" -list-events cpu-clock)
	run -0 "$TYPIST" 'continue connecting' $'yes\n' password: "$PASSWORD"$'\n' -- "${command[@]}"
	says cpu-clock
	run "$TYPIST" password: $'\003' -- "${command[@]}"
	fails 1 interrupted 'echo is on'
}

@test "what the remote host prints stays text, but for data into a file" {
	local print='printf "out\033[2J\303\251\n"; printf "error\033[2J\n" >&2'
	run -0 "$TYPIST" -- runsa $THERE $NATIVELY -q -no-summary -- sh -c "$print"
	says 'out\x1b[2Jé' 'error\x1b[2J'
	run -0 runsa $THERE $NATIVELY -q -no-summary -- sh -c "$print"
	says $'out\e[2J' 'error\x1b[2J'
}

@test "a reader that goes away ends the command, and what the command leaves running is not waited for" {
	runsa $THERE $NATIVELY -q -no-summary -r read yes > >(head -1)
	holds read '.complete and .end_reason == "the command was killed by signal 13"'
	runsa $THERE $NATIVELY -q -no-summary -r left -- sh -c 'yes &' >/dev/null
	holds left .complete
}

@test "only a result's own files come back" {
	runsa $THERE $NATIVELY -q -no-summary -- sh -c 'cd .runsa/results/*/result &&
		ln -s /etc/passwd files/00000000000000000000000000000000 && mkfifo segments/00000009 && touch files/extra .profile'
	holds r000hs '.complete and .end_reason == "the command ended"'
	prints_nothing find r000hs -type l -o -type p -o -name extra -o -name .profile
	nothing_is_left_there
}

@test "-command reaches the collection over the same login, and stop returns once the result is here" {
	begin -no-summary -start-paused -- sleep 600
	runsa -command status -r r000hs -format json | is_true '.state == "paused"'
	runsa $THERE -command resume -r r000hs
	runsa $THERE -command status -format json | is_true '.state == "running"'
	run runsa -command dump
	fails 1 'only a collection with -ring-buffer'
	run runsa -target-system ssh:by-alias -command stop -r r000hs
	fails 1 "runs at 'ssh -p $PORT user@localhost'"
	runsa $THERE -command stop -r r000hs
	holds r000hs '.complete and .end_reason == "-command stop"'
	ended 0
	[ "$(wc -l <logins)" = 1 ]
	[ ! -e r000hs/control ]
}

@test "-command reaches a collection that was started on the remote host" {
	background runsa $NATIVELY -no-summary -r "$THEIR_HOME/theirs" -- sleep 600
	await grep -q 'Collection started' log
	run -0 runsa $THERE -command mark two -r theirs words
	runsa $THERE -command stop -r theirs
	ended 0
	runsa -report summary -r "$THEIR_HOME/theirs" | grep 'two words'
}

@test "what a flight recorder saves arrives while it runs, and overwrites nothing" {
	mkdir flight-dump002
	touch flight-dump002/mine
	begin -no-summary -r flight -ring-buffer 60 -trigger 'cpu>1%:1s' -- burn forever
	await holds flight-spike001 '.complete and samples(.function == "hot_a") > 0'
	[ "$(runsa -command dump -r flight)" = flight-dump001 ]
	holds flight-dump001 '.complete and samples(.function == "hot_a") > 0'
	[ "$(runsa -command dump -r flight)" = flight-dump003 ]
	[ "$(ls flight-dump002)" = mine ]
	kill -INT "$PID"
	ended 0
	holds flight .complete
	nothing_is_left_there
}

@test "after a dropped link the collection stops, and the error's own command fetches it once" {
	begin -r "it's mine" -- burn forever
	await has_samples_there
	kill -9 "$(<logins)"
	ended 1
	fails 1 'the link to localhost was closed'
	[ ! -e "it's mine" ]
	run -0 fetch_as_told
	says hot_a
	holds "it's mine" '.complete and .end_reason == "SIGHUP"'
	nothing_is_left_there
	mv "it's mine" fetched
	run fetch_as_told
	fails 1 'the remote host has no collection'
}

@test "a link that falls silent is noticed at both ends" {
	begin -target-timeout 5 -- sleep 600
	STARTED+=("$(<logins)")
	kill -STOP "$(<logins)"
	await holds "$(echo "$THEIR_HOME"/.runsa/results/*/result)" '.complete and .end_reason == "SIGHUP"'
	ended 1
	fails 1 'the link to localhost fell silent'
	fetch_as_told
	holds r000hs .complete
}

@test "a result that does not fit here stays there" {
	status=0
	(ulimit -f 4 && runsa $THERE $NATIVELY -F 5000 -- burn 300 &>log) || status=$?
	output=$(<log)
	fails 1 'File too large'
	fetch_as_told
	holds r000hs '.complete and samples(.function == "hot_a") > 0'
}

@test "a directory that will not do is named, with the reason" {
	run as user -target-install-dir /run/noexec -list-events
	fails 1 "'/run/noexec/runsa-0' on localhost" noexec
	run as user -target-install-dir /run/small -list-events
	fails 1 'cannot be written' 'No space left'
	mkdir -m 777 open
	mkdir -m 1777 squatted linked
	install -d -o 65534 -m 700 squatted/runsa-0
	ln -s "$THEIR_HOME" linked/runsa-0
	local place
	for place in open squatted linked; do
		run as user -target-install-dir "$PWD/$place" -list-events
		fails 1 'could be changed by other users'
	done
	prints_nothing find open squatted linked -type f
}

@test "each way of not getting in has its own message, and leaves no result" {
	run as old true
	fails 1 'localhost runs Linux i686'
	run as windows true
	fails 1 'localhost runs Windows'
	run as root true
	fails 1 'did not run a shell: This account is currently not available'
	run as nobody-there true
	fails 1 'the login failed on localhost' "ssh -p $PORT nobody-there@localhost"
	SSH_OPTIONS=-oUserKnownHostsFile=$PWD/known run as user true
	fails 1 'the host key is not known'
	echo "[localhost]:$PORT $(<"$SITE/key.pub")" >known
	SSH_OPTIONS=-oUserKnownHostsFile=$PWD/known run as user true
	fails 1 'the host key has changed'
	run env PATH=/nowhere "$RUNSA" $THERE true
	fails 1 'cannot run ssh'

	background python3 -uc 'import socket, time; s = socket.socket(); s.bind(("127.0.0.1", 0))
print(s.getsockname()[1]); time.sleep(600)'
	await test -s log
	run runsa -target-system "ssh:user@localhost:$(<log)" true
	fails 1 'the connection was refused'
	[ ! -e r000hs ]
}

@test "aliases and IPv6 addresses reach ssh, and nothing else does" {
	runsa -target-system SSH://by-alias/ -list-events >/dev/null
	runsa -target-system "ssh:user@[::1]:$PORT" -list-events >/dev/null
	rm logins
	run runsa -target-system "ssh:user@localhost[:$PORT]" true
	fails 2 "write -target-system ssh:user@localhost:$PORT"
	local target
	for target in localhost ssh: ssh:-V ssh:-V@localhost ssh:user@-V 'ssh:a b@localhost' 'ssh:$(true)' \
		ssh:localhost:0 ssh:localhost:65536 ssh:localhost: ssh:::1 'ssh:[::1' 'ssh:[localhost]' ssh:@localhost; do
		run runsa -target-system="$target" true
		fails 2 "-target-system cannot be '$target'"
	done
	run runsa $THERE -fetch ../..
	fails 2 "-fetch cannot be"
	run runsa $THERE -report summary
	fails 2 '-target-system does not go with -report'
	run runsa -target-install-dir /opt true
	fails 2 'add -target-system'
	prints_nothing ls
}
