# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The model's LBRv2 gives the kernel's own driver the known edges of a program.
# test: 6.1/zen4
# full: 6.12/zen4 7.3/zen4 6.12/zen5

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

expect_undefined
echo 0 >/proc/sys/kernel/nmi_watchdog
model_lbr
