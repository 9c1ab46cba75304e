# SPDX-License-Identifier: GPL-2.0-only
# Code that has been moved or copied, for the suites of the host and of the guest.

# Ways of tests/workloads/moves.c. The tests use them.
# shellcheck disable=SC2034
MOVES='over fresh unloaded keeping grown outgrown swapped' COPIES='anonymous segment shared prepared memfd'

# make_library FILE NAME FRAME ALIGNMENT [COMPILER OPTIONS]
make_library() {
	cc -O2 -shared -fPIC -fomit-frame-pointer -fno-stack-protector -fno-toplevel-reorder -I"$CHECKOUT" \
		-DNAME="$2" -DFRAME="$3" -DALIGNMENT="$4" "${@:5}" -o "$1" "$CHECKOUT/tests/moves/library.c"
}

# make_libraries FOLDER: first.so and second.so.
make_libraries() {
	make_library "$1/first.so" first 24 4096
	make_library "$1/second.so" second 1000 4096
}

WORKING=';(work|first|second|own);$'

# ran_as RESULT FUNCTION PERCENT WAY...: of each way's work that much is in or under FUNCTION, with its true
# callers, and none has the name of first().
ran_as() {
	local way
	for way in "${@:4}"; do
		stacks_hold "$1" "among(\"^$way;\") | share(\";first;\") == 0 and (among(\"$WORKING\") |
			share(\";_start;.*;main;([^;]*;)?run;$2;(work;)?\$\") >= $3 and share(\";$2;\$\") > 20)" || return
	done
}

# ran_unnamed RESULT WAY...: each way's code was taken for generated code.
ran_unnamed() {
	local way
	for way in "${@:2}"; do
		stacks_hold "$1" "among(\"^$way;\") | share(\";(first|second);\") == 0 and share(\";work;\") > 0" || return
		holds "$1" 'samples(.module == "[anonymous]") > 0' -filter "process=$way" || return
	done
}

# ran_in_turn RESULT PERCENT: in the way `later`, each function has only its own time, and that much of it.
ran_in_turn() {
	stacks_hold "$1" "among(\"^later;\") | (among(\";first;\") | share(\";main;later;run;first;\") == 100)
		and (among(\";second;\") | share(\";main;run;second;\") == 100)
		and (among(\"$WORKING\") | share(\";(first|second);\") >= $2)"
}
