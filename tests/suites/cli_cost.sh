# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# amd-brs-ext cost. An instruction takes a nanosecond here, so it must find what the benchmark counts.
# test: 6.12/zen4
# full: 5.10/zen4 6.1/zen3 brs/zen3 6.1/zen3-desktop

# shellcheck source=tests/suites/cli.bash
. /work/tests/suites/cli.bash

cd "$TMPDIR" || exit

# cell ROW COLUMN: 1 is the kernel's and 2 the module's.
cell() { sed -n "s/^$1 *//p" report | head -n1 | sed 's/ ns\| %//g' | awk -v n="$2" '{ print $n }'; }

check "it asks for the module" says 1 '^Next: .*not loaded' -- amd-brs-ext cost
modprobe amd_brs_ext || exit
check "root gets everything timed" sh -c 'amd-brs-ext cost >report'
sed 's/^/# /' report
check "an IBS sample costs either driver some thousand instructions" \
	between 1500 "$(cell 'An IBS sample' 1)" "$(($(cell 'An IBS sample' 2) + 300))"
check "a register access is timed" between 1 "$(cell 'Register access, read_ibs' 1)" 20
check "a normal user is sent to root for those" says 1 '^An IBS sample +- +[0-9]+ ns' '^Next: +sudo' -- \
	as_user amd-brs-ext cost
[[ $(<$pmu/caps/branches) != 0 ]] || exit 0

ours=$(cell 'A branch sample' 2)
check "so does a branch sample" between 1500 "$ours" 6000
check "the overhead follows from it" between $((ours * 4 / 10 - 2)) \
	"$((10#$(cell '  overhead at 4000 a second' 2 | tr -d .)))" $((ours * 4 / 10 + 2))
check "and a switch" between 500 "$(cell 'A switch between watched tasks' 2)" 6000
case $(<$pmu/caps/kernel_driver)/$CPU in
0/*) check "a kernel without a driver has no figure" equal "$(cell 'A branch sample' 1)" - ;;
*/zen3) check "the kernel's BRS sample costs about as much" between 2000 "$(cell 'A branch sample' 1)" 4000 ;;
*) check "the kernel's LBR sample costs more" between $((2 * ours)) "$(cell 'A branch sample' 1)" 20000 ;;
esac
check "no register is written under a profiler" says 1 '^Next: .*no other profiler' -- \
	"${record[@]}" -a -b -e amd_brs_ext// -c 10000019 -- amd-brs-ext cost
