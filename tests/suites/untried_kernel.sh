# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# On a kernel that breaks one of its assumptions, the module says which and does not load.
# test: 6.1/zen3
# full: */zen3 debug/zen3 debug-7.3/zen3

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

# refuses FAULT REASON
refuses()
{
	modprobe bent_pmu fault="$1" || exit
	check "$1: it is refused, with the reason" \
		logs "does not behave as the module needs: .*$2.*; " fails modprobe amd_brs_ext
	rmmod bent_pmu
}

# The first load also logs that the kernel is tainted.
modprobe bent_pmu || exit
check "a wrapper that breaks nothing is no obstacle" modprobe amd_brs_ext
rmmod amd_brs_ext bent_pmu

refuses callback 'lacks a callback'
refuses private 'uses pmu_private'
refuses select 'event select'
refuses marks 'marks a new event'
refuses placing 'on the counter that it names'

check "with every counter taken it loads" \
	perf stat -a -o /dev/null -e r0c0:D,r0c1:D,r0c2:D,r0c3:D,r0c4:D modprobe amd_brs_ext
check "and records afterwards" profiles -b
