# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The everyday commands again, with the newest perf on each older kernel.
# full: 5.10/zen3 5.10/zen4 6.1/zen3 6.1/zen4 6.12/zen3 6.12/zen4
# boot: --userland 7.3

# shellcheck source=tests/suites/everyday.bash
. /work/tests/suites/everyday.bash
