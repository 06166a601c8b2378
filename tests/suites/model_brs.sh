# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The model's BRS, register by register.
# test: 6.1/zen3

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

expect_undefined
echo 0 >/proc/sys/kernel/nmi_watchdog
model_brs
