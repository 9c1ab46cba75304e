#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What `make install` gives, used where the checkout is out of sight.
# shellcheck disable=SC2016,SC2086 # other shells expand their own variables; NATIVELY is several words

load host
load ../itt/claims
load ../remote/sshd

make_here() {
	MAKEFLAGS='' make -s -C "$CHECKOUT" "$@"
}

setup_file() {
	export PREFIX=$BATS_FILE_TMPDIR/prefix
	make_here install prefix="$PREFIX"
	start_sshd
}

teardown_file() {
	stop_sshd
}

# installed COMMAND...: with an empty directory where the checkout was.
installed() {
	PATH=$PREFIX/bin:$PATH unshare --mount sh -ec 'mount -t tmpfs none "$0"; exec "$@"' "$CHECKOUT" "$@"
}

# bash_offers WORD...: for the last of the words that follow runsa.
bash_offers() {
	installed bash -c '. "$0/share/bash-completion/completions/runsa"; compopt() { echo "$2"; }
		COMP_WORDS=(runsa "$@") COMP_CWORD=$#; _runsa; printf "%s\n" "${COMPREPLY[@]}"' "$PREFIX" "$@" | xargs
}

@test "the installed runsa collects tasks through its library, and reports and exports them" {
	cp "$CHECKOUT/build/itt/program" .
	mkfifo orders
	exec {orders}<>orders
	installed runsa $NATIVELY -r out -no-summary -- \
		env "INTEL_LIBITTNOTIFY64=$PREFIX/lib/runsa/librunsa-itt.so" ./program - <orders >said 3>&- &
	collector=$!
	echo 'first' >&"$orders"
	await grep -qx first said
	status_is out .state
	status_is out .state
	echo 'spin=50 serve=3 second' >&"$orders"
	await grep -qx second said
	installed runsa -command stop
	wait $collector
	tasks_hold out 'sound and counts("request"; 3; 0)'
	run -0 installed runsa -report hotspots -r out
	says in_request
	for format in html flamegraph; do
		installed runsa -quiet -export $format -r out -o installed
		runsa -quiet -export $format -r out -o built
		cmp installed built
		grep -q '<script' installed
		rm installed built
	done
}

@test "the installed runsa collects on another machine" {
	installed runsa -target-system "ssh:user@localhost:$PORT" $NATIVELY -r out -no-summary -- burn 300
	holds out '.complete and samples(.function == "hot_a") > 0'
}

@test "the installed headers compile by themselves" {
	for header in "$CHECKOUT"/uapi/*.h; do echo "#include <sampdrv/${header##*/}>"; done >all.c
	installed cc -Wall -Werror -I "$PREFIX/include" -fsyntax-only all.c
}

@test "bash completes every option, values, lists, directories and the command" {
	options=$(runsa -help | grep -oP '^  -[\w-]+(, -[\w-]+)*' | tr -d , | xargs)
	[ "$(bash_offers -)" = "$options" ]
	[ "$(bash_offers -quiet --dura)" = -duration ]
	[ "$(bash_offers -R h)" = 'hotspots hw-events' ]
	[ "$(bash_offers --sampler = sh)" = shared ]
	[ "$(bash_offers -format =)" = 'text csv json' ]
	[ "$(bash_offers -group-by pid,modu)" = pid,module ]
	[ "$(bash_offers -knob sampling-mode = sw -r '')" = dirnames ]
	[ "$(bash_offers -pid $$)" != '' ]
	prints_nothing bash_offers -duration ''
	[[ $(bash_offers -duration 5 -quiet systemd-analy) == systemd-analyze* ]]
	[ "$(bash_offers -- ls -dura)" = default ]
}

@test "completion offers just the values that runsa names when it is given a wrong one" {
	# completes OPTION [OTHER OPTIONS]
	completes() {
		run -2 runsa "${@:2}" "$1" wrong
		sed -nE '/what to do/ { s/.*what to do: (use|choose) //
			s/(;|, or choose| for a report).*//; s/,| (or|and|to collect only)\b//g; p }' <<<"$output" >named
		[ -s named ]
		bash_offers "$1" '' | diff named -
	}
	runsa $NATIVELY -quiet -no-summary -no-stacks -r out -- true
	for option in -collect -command -export -finalization-mode -report -sampler; do
		completes $option
	done
	for option in -format -group-by; do
		completes $option -report hotspots -r out
	done
}

@test "zsh completes options, values, lists, directories and the command" {
	mkdir r000hs
	touch r000hs.svg
	cat >.zshrc <<-END
		fpath=($PREFIX/share/zsh/site-functions \$fpath)
		autoload -U compinit && compinit -u -D
		runsa() { print -r -- "\$*" >typed }
	END
	ZDOTDIR=$PWD installed timeout 120 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -i
		zpty -w shell "$0"; while zpty -r shell line; do :; done' \
		$'runsa -dura\t5 -R hots\t-sampler=sh\t-group-by pid,modu\t -r r0\t -- systemd-analy\t; exit'
	[ "$(<typed)" = '-duration=5 -R hotspots -sampler=shared -group-by pid,module -r r000hs -- systemd-analyze' ]
}

@test "the unit passes systemd's check, and its command starts a flight recorder" {
	local unit=$PREFIX/lib/systemd/system/runsa-flight-recorder.service
	run -0 installed systemd-analyze verify --man=no "$unit"
	[[ $output != *runsa* ]]
	# shellcheck disable=SC1090 # what the unit names
	. "$(sed -n 's/^EnvironmentFile=//p' "$unit")"
	export RUNSA_OPTIONS
	background sh -c "exec $(sed -n 's/^ExecStart=//p' "$unit") $NATIVELY"
	await status_is r000hs '.ring_buffer == 120 and (.trigger.watching | length) == 1'
	kill -TERM "$PID"
	wait "$PID"
	holds r000hs .complete
}

@test "the group to which the udev rule gives the device is one that systemd-sysusers creates" {
	make_here install prefix=/usr "DESTDIR=$PWD"
	systemd-sysusers --root "$PWD"
	grep -q '^sampdrv:' etc/group
	grep -q '^[^#]*MODE="0660", GROUP="sampdrv"' usr/lib/udev/rules.d/60-sampdrv.rules
}

@test "uninstalling leaves no file, but for a configuration that was changed" {
	local settings=(prefix=/usr "DESTDIR=$PWD/staged here") configuration='staged here/etc/runsa/flight-recorder.conf'
	make_here install "${settings[@]}"
	make_here uninstall "${settings[@]}"
	prints_nothing find . ! -type d -o -name '*runsa*' -o -name '*sampdrv*'
	install -D /dev/stdin "$configuration" <<<changed
	make_here install "${settings[@]}"
	run -0 make_here uninstall "${settings[@]}"
	says Kept
	[ "$(find . ! -type d)" = "./$configuration" ]
	[ "$(<"$configuration")" = changed ]
}
