# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the PMU shows in sysfs, perf list and perf stat.
# test: 6.1/zen3 5.10/zen4
# full: */zen3 */zen4 debug/zen4 debug-7.3/zen4

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

declare -A selects=([taken_branches]=0xc4 [core_cycles]=0x76 [retired_insns]=0xc0
	[retired_branches]=0xc2 [mispredicted_branches]=0xc3)
tallies=(samples empty_samples records dropped_records idle_pauses history_saves
	history_restores restores_skipped ibs_period_ceils)

# count_pair OURS THEIRS: both count the same, and more than nothing.
count_pair()
{
	local counts

	perf stat -x, -o counts -e "{amd_brs_ext/$1/u,cpu/$2/u}" -- known_edges run a 1000 || return
	mapfile -t counts < <(grep -oE '^[0-9]+' counts)
	echo "# counted ${counts[*]}"
	((${#counts[@]} == 2 && counts[0] > 0 && counts[0] == counts[1]))
}

backend=lbrv2
[[ $CPU != zen3* ]] || backend=brs

check "the module loads" modprobe amd_brs_ext
check "caps/backend is $backend" equal "$(<$pmu/caps/backend)" $backend
check "caps/branches is 16" equal "$(<$pmu/caps/branches)" 16
check "caps/ibs is a number" prints '^(0x)?[0-9a-f]+$' cat $pmu/caps/ibs
check "perf cannot take it for a core or uncore PMU" test ! -e $pmu/cpus -a ! -e $pmu/cpumask
for format in event umask edge inv cmask; do
	check "format $format is the cpu PMU's" \
		equal "$(<$pmu/format/$format)" "$(<$pmu/../cpu/format/$format)"
done
check "format source is in config1" equal "$(<$pmu/format/source)" config1:0-7
[[ $backend == brs ]] ||
	check "format keep_history is in config1" equal "$(<$pmu/format/keep_history)" config1:8

perf list --raw-dump pmu | tr ' ' '\n' >events
for event in "${!selects[@]}"; do
	check "$event is event ${selects[$event]}" grep -q "event=${selects[$event]}\b" "$pmu/events/$event"
done
for event in "${!selects[@]}" "${tallies[@]/#/brs_ext_}"; do
	check "perf list shows $event" grep -qxE "(amd_brs_ext/)?$event/?" events
done

check "perf stat counts taken_branches exactly as the cpu PMU does" count_pair taken_branches event=0xc4
check "and a raw event" count_pair event=0xc8 event=0xc8
check "amd_brs_ext// means taken_branches" count_pair '' event=0xc4
