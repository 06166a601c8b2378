# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The module built without IBS.
# full: 6.1/zen3 6.1/zen3-desktop
# boot: --make CONFIG_AMD_BRS_EXT_IBS=n

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

if [[ $CPU == zen3-desktop* ]]; then
	check "it refuses a CPU that has only IBS" fails modprobe amd_brs_ext
	check "it says why" prints 'amd_brs_ext: .*in this build; .' dmesg
	exit 0
fi

modprobe amd_brs_ext || exit
check "no IBS event or option is listed" \
	equal "$(find $pmu/ -name 'ibs_*' -o -name rand_en -o -name l3missonly -o -name ldlat)" ''
dmesg -C
check "an IBS event is refused" fails "${record[@]}" -c 10000 -e amd_brs_ext/source=2/ true
check "the log names the build option" prints 'amd_brs_ext: .*CONFIG_AMD_BRS_EXT_IBS' dmesg
check "of the IBS code, only caps/ibs is left" \
	equal "$(grep -oP ' [tT] \K(?!__pfx)\S*ibs_\S*(?=\s+\[amd_brs_ext])' /proc/kallsyms)" ibs_show
check "branch sampling works" profiles -j any,u -e amd_brs_ext/taken_branches/u -c 10007
check "selftest says so" prints '^IBS op: +n/a' amd-brs-ext selftest
