# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A context switch marks the LBR stack, or wipes it where the mark would not sink.
# test: 5.10/zen4 6.1/zen4 6.12/zen4
# full: 7.3/zen4 debug/zen4

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

check "the module loads" modprobe amd_brs_ext
check "a switch between threads takes three accesses to LBR" between 1 "$(switch_cost)" 3
rmmod amd_brs_ext

model set lbr_no_shift 1
dmesg -C
check "it loads on a CPU whose written entries stay in place" modprobe amd_brs_ext
check "and says that it will wipe the stack" prints 'amd_brs_ext: .*wip' dmesg
check "a switch then writes every entry" between 16 "$(switch_cost)" 36
scopes
