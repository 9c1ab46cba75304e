# SPDX-License-Identifier: GPL-2.0-only
# Comparing two real collections.
# shellcheck disable=SC2016,SC2086 # jq expands its own variables; NATIVELY is several words

load host

# Each function spins for the milliseconds of CPU time that it is given, whatever the host's speed.
setup_file() {
	gcc -O1 -x c -o "$BATS_FILE_TMPDIR/app" - <<-'END'
		#include <stdlib.h>
		#include <time.h>
		#define SPIN(name) __attribute__((noipa)) void name(const char *time) { \
			for (clock_t end = clock() + atol(time) * 1000; clock() < end;) \
				for (volatile int i = 0; i < 200000; i++); }
		SPIN(render) SPIN(decode) SPIN(store)
		int main(int count, char **words) { render(words[1]); decode(words[2]); store(words[3]); }
	END
}

# collect RESULT 'RENDER DECODE STORE' [OPTIONS]
collect() {
	runsa $NATIVELY -q -no-summary -r "$1" "${@:3}" -- "$BATS_FILE_TMPDIR/app" $2
}

# compares CLAIM [OPTIONS]: the jq expression CLAIM is true of "after" against "before".
compares() {
	runsa -report hotspots -r before -r after -format json "${@:2}" >report.json
	is_true 'def row($name): first(.rows[] | select(.function == $name)); '"$1" <report.json ||
		{ cat report.json; false; }
}

@test "a function with 95% of the time that doubles comes first, and is not noise" {
	collect before '570 30 0'
	collect after '1140 30 0'
	compares '.comparison.basis == "total" and (.rows[0] | .function == "render" and .noise == false
		and .difference_percent > 70 and .difference_percent < 130)'
	run runsa -report hotspots -r before -r after
	says 'total CPU time, as both commands ran to their end'
}

@test "a function that becomes five times faster makes no other slower" {
	collect before '500 300 200'
	collect after '100 300 200'
	compares '[row("render", "decode", "store").noise] == [false, true, true]'
	compares '[row("render", "decode", "store").noise] == [false, false, false]' -compare-by share
}

@test "totals are compared only if a result has all of its command" {
	collect before '50 0 0'
	collect after '50 0 0' -ring-buffer 1h
	compares '.comparison.basis == "total"'
	rm -r after
	collect after '600000 0 0' -duration 0.3
	compares '.comparison.basis == "per-second" and .rows[0].unit == "s/s"'
}

@test "-compare-by needs a known measure and two results" {
	refused 'choose time or share' -report hotspots -r a -r b -compare-by speed
	refused '-compare-by needs two results' -report hotspots -r a -compare-by time
	refused '-compare-by needs two results' -export html -compare-by share
}
