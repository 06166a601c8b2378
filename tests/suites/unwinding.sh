# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Loads and opens that run out of memory. Then kmemleak judges all that this boot has done.
# full: debug/zen3 debug-7.3/zen3 debug/zen4 debug-7.3/zen4

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

# An object is reported once it is 5 s old and two scans have missed it.
nothing_leaked()
{
	sleep 5
	echo scan >/sys/kernel/debug/kmemleak && echo scan >/sys/kernel/debug/kmemleak &&
		! head -n 60 /sys/kernel/debug/kmemleak | grep ''
}

# Loads take a minute, and allocate in the same places on both CPUs. In 7.3,
# perf_pmu_register() crashes for any PMU if one of its own allocations fails.
if [[ $KERNEL/$CPU == debug/zen3 ]]; then failures loads; else failures; fi || exit
check "kmemleak finds no lost memory" nothing_leaked
