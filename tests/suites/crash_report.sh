# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perf record and perf script name the branch that led to a crash.
# test: 6.12/zen4
# full: */zen4

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

event=(-e amd_brs_ext/fatal_signals/u -j 'any,u' -c 1)

# The newest record comes first, and the one before it is the call.
names_guilty_branch()
{
	# The perf script of 5.10 cannot print the events of any loadable PMU.
	if perf --version | grep -q ' 5\.10'; then
		prints 'run_callback .*57a1e000' "$@" perf report --stdio --sort symbol_from,symbol_to
		return
	fi
	"$@" perf script -F ip,sym,brstacksym >report
	equal "$(wc -l <report)" 1 &&
		prints '^ +57a1e000 \[unknown\] *run_callback\+0x0/\[unknown\]/\S+ +main\+\S+/run_callback\+' cat report
}

chmod 777 .
modprobe amd_brs_ext || exit
records as_user "${event[@]}" -- sh -c 'crasher; true' 2>/dev/null
check "a normal user finds the guilty branch" names_guilty_branch as_user
records -a "${event[@]}" -- sh -c 'known_edges run a 100000; crasher; sleep 0.1' 2>/dev/null
check "so does a flight recorder" names_guilty_branch
records -a --overwrite "${event[@]}" -- sh -c 'crasher; true' 2>/dev/null
check "also one that keeps only the latest crashes" names_guilty_branch
