# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A few rounds of the fuzzer; or, under tests/soak, rounds until the host says stop.
# test: 6.1/zen3 5.10/zen4
# full: */zen3 */zen4 6.12/zen5 6.1/zen3-desktop 7.3/zen6 6.1/zen6
# full: rt/zen3 rt/zen4 cloud/zen3 cloud/zen4 brs/zen3 debug/zen3 debug-7.3/zen3 debug/zen4 debug-7.3/zen4

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

modprobe amd_brs_ext || exit
if [[ $FUZZ_SEED ]]; then
	: >/out/started
	among_nmis fuzz "$FUZZ_SEED" 1000000000 /out/stop
else
	among_nmis fuzz 1 8
fi
