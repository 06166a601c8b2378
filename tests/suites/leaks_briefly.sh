# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The search of leaks.sh, through fewer records and on more machines.
# test: 6.1/zen3 6.12/zen4
# full: */zen3 */zen4 debug/zen3 debug-7.3/zen3 debug/zen4 debug-7.3/zen4

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

# With perf's CPU-time throttle off, a period has to outlast the NMI.
ibs_period=0x610
[[ $KERNEL != debug* ]] || ibs_period=0x6010
# Root and the user sample at once, so the NMI of one can fall into a capture of the other.
modprobe amd_brs_ext && among_nmis leaks branches 10000 61 && leaks ibs 1500 $ibs_period
