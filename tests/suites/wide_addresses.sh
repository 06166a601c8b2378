# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# With five-level paging, the filter checks reach code at a 57-bit address.
# full: 6.12/zen5

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

check "the kernel uses five-level paging" grep -qw la57 /proc/cpuinfo
modprobe amd_brs_ext && filters amd_brs_ext 64
