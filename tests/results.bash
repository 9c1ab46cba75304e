# SPDX-License-Identifier: GPL-2.0-only
# Statements about results, for bats files on the host and for those that drive a guest.
# shellcheck disable=SC2016 # jq expands its own variables

# shellcheck source=checks.bash
source "$(dirname "${BASH_SOURCE[0]}")/checks.bash"

RUNSA=${RUNSA:-$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")/build/runsa}

# holds RESULT CLAIM [REPORT OPTIONS]: the jq expression CLAIM is true of the hw-events report.
holds() {
	local result=$1 claim=$2 report
	shift 2
	report=$("$RUNSA" -report hw-events -r "$result" -format json "$@") || return
	is_true '
		def near($wanted; $margin): (. - $wanted | fabs) <= $margin;
		def within($percent; $wanted): near($wanted; $wanted * $percent / 100);
		def rows(f): .rows | map(select(f));
		def samples(f): rows(f) | map(.samples) | add // 0;
		def weight(f): .events[0].name as $lead | rows(f) | map(.events[$lead]) | add // 0;
		def time(f): rows(f) | map(.cpu_time) | add // 0;
		def total($name): .events[] | select(.name == $name).total;
		def split_75: 100 * weight(.function == "hot_a") / weight(.function | test("^hot_[ab]$"));
		def balanced: .samples | .taken == .stored + .lost + .filtered and .stored > 0;
		def warned($words): any(.warnings[]; test($words));
		'"$claim" <<<"$report" && return
	echo "not true of $result: $claim"
	jq -c 'del(.machine) | .rows |= .[:20] | .unnamed_modules |= map([.module, .unnamed_samples, .reason[:40]])' <<<"$report"
	return 1
}

# stacks_hold RESULT CLAIM [EXPORT OPTIONS]: the jq expression CLAIM is true of the folded stacks.
# share(REGEX) is the percentage of the weight in lines that match, and among(REGEX) keeps those.
stacks_hold() {
	local result=$1 claim=$2 folded
	shift 2
	folded=$("$RUNSA" -quiet -export folded -r "$result" -o - "$@") || return
	is_true -Rn '
		def among($pattern): map(select(.path | test($pattern)));
		def weight: map(.weight) | add // 0;
		def share($pattern): 100 * (among($pattern) | weight) / weight;
		def whole: 100 - share("^[^;]*;\\[(broken|truncated)");
		[inputs | capture("^(?<path>.*) (?<weight>[0-9]+)$") | .path += ";" | .weight |= tonumber]
		| '"$claim" <<<"$folded" && return
	echo "not true of $result: $claim"
	awk '{ print $NF, $0 }' <<<"$folded" | sort -rn | cut -c -400 | awk 'NR <= 10 || /;\[(broken|trunc)/ && ++n <= 10'
	return 1
}

# says TEXT...: the last `run` printed each.
says() {
	local text
	for text; do
		[[ ${output-} == *"$text"* ]] && continue
		printf 'expected "%s" in:\n%s\n' "$text" "${output-}"
		return 1
	done
}

# fails STATUS TEXT...: the last `run` gave that status, a cause and a remedy, and printed each text.
fails() {
	[ "${status-}" = "$1" ] || {
		printf 'expected status %s, got %s:\n%s\n' "$1" "${status-}" "${output-}"
		return 1
	}
	says 'runsa: error: ' 'runsa: what to do: ' "${@:2}"
}
