#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The command line's grammar, and its errors.
# shellcheck disable=SC2086 # NATIVELY is several words

load host

@test "options take one dash or two, = or a space, any case, and can be shortened" {
	runsa --collect=HOTSPOTS --sampler Driverless -k sampling-mode:SW -dur '200 ms' --result-dir=out \
		-finaliza=none -no-st -KNOB sampling-interval=0.5 –quiet
	holds out '.analysis == "hotspots" and .events[0].period == 500000 and .elapsed_time >= 0.2'
	run -0 runsa -rep summary -r out/ -form=JSON
	says '"sampler"'
}

@test "a wrong option is named, with what would be right" {
	refused 'did you mean -duration?' -duraton 5
	refused "'-fi' could be" -fi 5
	refused "unknown option '-D'" -D 500
	refused "'true' could be another target" -container api true
	refused 'has no option -mrte-mode' -mrte-mode native -- true
	refused '-duration needs a value' -duration -- true
	refused 'takes no value' -no-stacks=yes
	refused 'is given twice' -duration 1 -duration 2
	refused '-duration does not go with -report' -report summary -duration 1
	refused '-limit does not go with collecting' -limit 3 -- true
	refused '-limit does not go with -export' -export folded -limit 3
	refused "'r000hs' is neither" -report summary r000hs
	refused 'no command after --' --
	refused 'nothing to do'
}

@test "a wrong value is named, with what would be right" {
	local value
	for value in soon 0 -1 1,5 1.2.3 5parsecs 1e99; do refused "cannot be '$value'" -duration "$value"; done
	refused 'from 1 to 100000' -F 100001
	refused 'from 0.01 to 1000 ms' -knob sampling-interval=0.001
	refused 'from 16 to 262144 KB' -buffer-size 1
	refused 'no process has that name' -pid
	refused "-pid cannot be 'redis'" -pid redis
	refused "no sampler 'best'" -sampler best
	refused "no analysis type 'memory-access'" -collect memory-access
	refused "no knob 'enable-gpu'" -knob enable-gpu=true
	refused 'has events of its own' -collect hotspots -e cycles
	refused "no finalization mode 'later'" -finalization-mode later
	refused cycles -e cylces -- true
	refused "the timer sampler cannot count 'instructions'" -sampler timer -e instructions -- true
}

@test "what is quoted in an error cannot steer the terminal" {
	run runsa -sampler $'\e]0;owned\a'
	fails 2 '\x1b]0;owned\x07'
}

@test "pids may be repeated, joined by commas, or given as pgrep prints them" {
	local pids=() index
	for index in 1 2 3 4; do background sleep 600; pids[index]=$PID; done
	runsa $NATIVELY -q -no-summary -duration 0.1 -r out -pid "${pids[1]},${pids[2]}" -target-pid="${pids[3]}" "${pids[4]}" "${pids[1]}"
	holds out "[.target | scan(\"pid ([0-9]+)\")[0]] | join(\" \") == \"${pids[*]}\""
}

@test "there may be more pids than descriptors" {
	local index
	for ((index = 0; index < 70; index++)); do background sleep 600; done
	(ulimit -Sn 64 && runsa $NATIVELY -q -no-summary -duration 0.1 -r out -pid "${STARTED[@]}")
	holds out '.complete and (.target | test("and 66 more"))'
}

@test "the manual page has the options of -help, and no others" {
	local listed
	listed=$(sed -n '/^\.TP/{n; s/\\-/-/g; p}' "$CHECKOUT/docs/reference/runsa.1" | grep -oP '[ "]\K-[\w-]+' | sort)
	diff <(runsa -help | grep -oP '^  -[\w-]+(, -[\w-]+)*' | grep -oP -- '-[\w-]+' | sort) - <<<"$listed"
}

@test "every report, format, column, analysis, sampler, command and knob that an error offers is in the manual page" {
	local wrong word words
	for wrong in -report -export '-report hotspots -format' '-report hotspots -group-by' -collect -sampler -command -knob; do
		run -2 runsa $wrong wrong
		words=$(sed -En 's/^runsa: what to do: (choose( from)?|use|its knobs are) //p' <<<"$output" |
			sed -E 's/(;|, or choose).*//; s/,| or | and / /g')
		[ "$(wc -w <<<"$words")" -ge 3 ]
		for word in $words; do
			sed 's/\\-/-/g' "$CHECKOUT/docs/reference/runsa.1" | grep -E -- "^\.B.*\b$word\b" >/dev/null || {
				echo "$word is missing, for $wrong"
				false
			}
		done
	done
}

@test "output that cannot be written is an error" {
	run sh -c 'runsa -help >/dev/full'
	fails 1 'No space left on device'
}
