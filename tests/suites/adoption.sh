# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Unchanged perf commands work where the kernel has no driver for the hardware.
# test: 6.1/zen3 5.10/zen4
# full: */zen3

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

# The hottest pair of functions in perf report's branch view.
hottest_branch()
{
	as_user perf report -i perf.data --stdio --sort symbol_from,symbol_to 2>/dev/null |
		grep -m1 '^ *[0-9]'
}

# With no event, perf tries precise ones first, and some IBS drivers take those.
check "without the module, perf record -b is refused" fails "${record[@]}" -b -e cycles -- true
modprobe amd_brs_ext

check "perf record -b" profiles -b
check "perf record -e cycles:u -j any,u, as a normal user" profiles as_user -e cycles:u -j any,u
check "perf report puts the workload's branches first" prints 'laps_a .*laps_a' hottest_branch
check "perf record -b -e r00c4:u -c N" profiles -b -e r00c4:u -c 20021
check "that period is honoured to 2%" between 225 \
	"$(known_edges judge a perf.data | grep -oP '\d+(?= stacks)')" 234

rmmod amd_brs_ext
modprobe amd_brs_ext adopt=0
check "with adopt=0, perf record -b is refused again" fails "${record[@]}" -b -e cycles -- true
check "while the module's own event still works" profiles -b -e amd_brs_ext/taken_branches/u -c 20021
