# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# All quirks at once, on the CPUs that differ from boot and under the kernel's own checks.
# full: debug/zen3 debug/zen4 6.12/zen5 6.12/zen4:no_freeze 7.3/zen3 7.3/zen4
# full: 5.10/zen4:no_freeze=2:lbr_dirty_reset 6.1/zen4:no_freeze=3:lbr_dirty_reset

# shellcheck source=tests/suites/recording.bash
. /work/tests/suites/recording.bash

among_nmis hostile briefly
