# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# IBS through the perf tool.
# test: 5.10/zen3 6.12/zen4
# full: */zen3 */zen4 6.12/zen5 6.1/zen3-desktop 5.10/zen2

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

# finds_loop [as_user] OPTION...: most samples lie in the workload's loop.
finds_loop()
{
	records "$@" -- table_reader &&
		prints '^ +([6-9].|100)\...% .*walk_table' perf report -f --stdio -s sym
}

check "the module loads" modprobe amd_brs_ext
if [[ $CPU == zen3-desktop* || $CPU == zen2* ]]; then
	check "it has IBS alone here" equal "$(<$pmu/caps/backend)" none
fi
check "caps/ibs has the capability word" between 7 $(($(<$pmu/caps/ibs))) 0xfffff

check "a normal user records ops with their data" \
	finds_loop as_user -d -W -c 10000 -e amd_brs_ext/ibs_op_cycles/u
as_user perf report --mem-mode --stdio -s mem,symbol_daddr,local_weight >loads
check "perf report --mem-mode names the array" grep -q ' probed_table+0x' loads
check "it shows loads from L1" grep -Eq ' L1 .*hit .* probed_table\+' loads
check "it shows loads from RAM, with their latency" \
	grep -Eq 'RAM .*hit .* probed_table\+\S+ +[1-9][0-9]{2,}' loads

check "a normal user records ops in frequency mode" finds_loop as_user -e amd_brs_ext/ibs_op_uops/u
check "root records fetches with an option" finds_loop -c 20000 -e amd_brs_ext/ibs_fetches,rand_en=1/u
