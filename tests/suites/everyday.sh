# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The everyday commands, as root and as a normal user. Each gives true, non-empty stacks, or
# is refused by the kernel before any PMU is asked; then status has the line that works.
# test: 6.1/zen3
# full: */zen3 */zen4

# shellcheck source=tests/suites/everyday.bash
. /work/tests/suites/everyday.bash
