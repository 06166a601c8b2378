# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Published commands work unchanged on Zen3, and so do two samplers and the values of adopt.
# test: 6.1/zen3
# full: */zen3 brs/zen3

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

cpu=$pmu/../cpu
parameter=/sys/module/amd_brs_ext/parameters/adopt

cpu_files() { ls "$cpu"/{events,caps}; }

# settles COMMAND...: the refusal of a precise request is logged half a second later.
settles() { "$@" && sleep 1; }
silent() { dmesg -C && settles "$@" && ! dmesg | grep amd_brs_ext:; }

# reads_back VALUE EXPECTED
reads_back() { echo "$1" >$parameter && equal "$(<$parameter)" "$2"; }
rejected() { ! echo "$1" 2>/dev/null >$parameter; }

cpu_files >before
modprobe amd_brs_ext || exit
check "the cpu PMU has caps/branches" equal "$(<"$cpu/caps/branches")" 16
check "-e cpu/branch-brs/ -b" profiles -e cpu/branch-brs/ -b -c 20021
check "-e ex_ret_brn_tkn:Pu -b, with nothing in the log" silent profiles -e ex_ret_brn_tkn:Pu -b -F 10000
check "-b -e ex_ret_brn_tkn:uppp is refused, with the cure" logs 'not precise.*; leave out' \
	settles fails records -b -e ex_ret_brn_tkn:uppp -- true

for pair in 'N N' 'Y Y' 'all all' '0 N' '1 Y' 'off N'; do
	# shellcheck disable=SC2086 # two words
	check "adopt=${pair/ / reads back as }" reads_back $pair
done
for word in always none 2 ''; do
	check "adopt='$word' is an error" rejected "$word"
done
rmmod amd_brs_ext
check "unloading takes the files away" diff before <(cpu_files)
check "a wrong word fails the load" fails modprobe amd_brs_ext adopt=yesterday
