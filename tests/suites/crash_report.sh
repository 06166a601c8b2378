# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perf record and perf script name the branch that led to a crash.
# test: 5.10/zen4
# full: */zen4

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

event=(-e amd_brs_ext/fatal_signals/u -j 'any,u' -c 1)

# The newest record comes first, and the one before it is the call.
names_guilty_branch()
{
	"$@" perf script -F ip,sym,brstacksym >report
	equal "$(wc -l <report)" 1 &&
		prints '^ +57a1e000 \[unknown\] +tail_call_(branch|stale)\+0x[05]/\[unknown\]/\S+ +main\+' cat report
}

chmod 777 .
modprobe amd_brs_ext || exit
records as_user "${event[@]}" -- sh -c 'crasher; true' 2>/dev/null
check "a normal user finds the guilty branch" names_guilty_branch as_user
records -a "${event[@]}" -- sh -c 'known_edges run a 100000; crasher; sleep 0.1' 2>/dev/null
check "so does a flight recorder" names_guilty_branch
records -a --overwrite "${event[@]}" -- sh -c 'crasher; true' 2>/dev/null
check "also one that keeps only the latest crashes" names_guilty_branch
