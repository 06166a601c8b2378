# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A few rounds of the fuzzer; or, under tests/soak, rounds until the host says stop.
# test: 6.1/zen3 5.10/zen4
# full: */zen3 */zen4 6.12/zen5 6.1/zen3-desktop debug/zen3 debug/zen4

modprobe amd_brs_ext || exit
if [[ $FUZZ_SEED ]]; then
	: >/out/started
	fuzz "$FUZZ_SEED" 1000000000 /out/stop
else
	fuzz 1 8
fi
