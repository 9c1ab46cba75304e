# SPDX-License-Identifier: GPL-2.0-only
# Two programs, of which one brings out a bug in a library: see trap.c. $FAULT is crash or hang.
# shellcheck disable=SC2016,SC2086 # inner shells and jq expand their own; NATIVELY is several words

load ../cli/host
load ../jit/jit

# trapped CALL COMMAND...
trapped() {
	local -x TRAP="$1 $FAULT" LD_PRELOAD=$CHECKOUT/build/trap.so
	"${@:2}"
}

# The victim runs first, so that the other's file waits behind it.
collect_both() {
	cp "$(command -v burn)" sound
	cp sound victim
	echo poisoned >>victim
	runsa $NATIVELY -q -no-summary -e cpu-clock:u -F 5000 -r out -- sh -c './victim 300; ./sound 300'
}

# only_victim_suffers CLAIM [OPTIONS]: of(MODULE) is the share of its samples that hot_a and hot_b have.
only_victim_suffers() {
	holds out 'def of($name): samples(.module == $name and (.function | test("^hot_"))) / samples(.module == $name);
		.complete and balanced and of("sound") > 0.9 and '"$1" -group-by "module,function${2-}"
}

stacks_of_sound_are_whole() {
	stacks_hold out 'among("^sound;.*hot_") | whole > 99'
}

copying_fails() {
	trapped read collect_both
	only_victim_suffers "of(\"victim\") == 0 and any(.unnamed_modules[]; .module == \"victim\" and (.reason | test(\"$1\")))"
	stacks_of_sound_are_whole
	prints_nothing find out -name 'partial*'
}

# Both the search for its debug file and the making of its unwind table.
parsing_fails_while_collecting() {
	trapped elf_begin collect_both
	only_victim_suffers 'of("victim") > 0.9'
	stacks_of_sound_are_whole
	stacks_hold out 'among("^victim;.*hot_") | whole == 0'
}

parsing_fails_while_reporting() {
	collect_both
	trapped elf_begin only_victim_suffers "of(\"victim\") == 0 and warned(\"victim: it has no names, since its parser $1\")"
}

reading_lines_fails() {
	collect_both
	trapped dwarf_begin_elf only_victim_suffers "of(\"victim\") > 0.9 and warned(\"victim: its debug information is unused, since the parser $1\")
		and samples(.module == \"sound\" and (.source_file | test(\"burn.c\"))) > 0
		and samples(.module == \"victim\" and (.source_file | test(\"burn.c\"))) == 0" ,source-file
}

reading_a_map_fails() {
	trapped pread begin out -e cpu-clock:u -- env -u LD_PRELOAD sh -ec \
		'for name in poisoned sound; do "$@" jit map load=$name await=go & done; wait' - "${ISOLATED[@]}"
	await holds out "warned(\"$1\") and samples(.function == \"sound\") > 0"
	touch go
	wait "$PID"
	holds out '.complete and balanced and samples(.function == "poisoned") == 0'
}
