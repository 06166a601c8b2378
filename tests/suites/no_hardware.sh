# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# On a CPU with neither BRS nor LBRv2, the module says so.
# test: 6.1/none
# full: */none 6.1/intel 6.1/zen2 */zen3-desktop

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

explained='amd_brs_ext: .*(BRS|LBR|AMD).*; .'

refuses_to_load() { ! modprobe amd_brs_ext 2>errors && grep -q 'No such device' errors; }

if [[ -e /sys/bus/event_source/devices/ibs_op ]]; then
	check "the module loads for IBS alone" modprobe amd_brs_ext
	check "caps/backend is none" equal "$(<$pmu/caps/backend)" none
	refusals
	check "perf record -b is still refused" fails "${record[@]}" -b -- true
else
	# The first attempt also logs that the kernel is tainted.
	refuses_to_load
	check "modprobe fails with ENODEV and one line of cause and cure" logs "$explained" refuses_to_load
	check "no PMU is left behind" test ! -e $pmu
fi
