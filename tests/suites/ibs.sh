# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Our IBS events: their samples, their periods and whom they watch.
# test: 5.10/zen3 6.1/zen4 7.3/zen3
# full: */zen3 */zen4 6.12/zen5 7.3/zen5 6.1/zen6 7.3/zen6
# full: rt/zen4 6.1/zen3-desktop clang/zen4 debug/zen3 debug-7.3/zen3

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

illegal=$(model get ibs_illegal)
modprobe amd_brs_ext || exit
programs=(ibs_samples ibs_scopes)
# Its short periods would not outlast an NMI under KASAN.
[[ $KERNEL == debug* ]] || programs+=(ibs_periods)
for program in "${programs[@]}"; do
	check "$program runs to its end" "$program"
done
check "the hardware was never given an illegal MaxCnt" equal "$(model get ibs_illegal)" "$illegal"
