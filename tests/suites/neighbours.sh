# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The watchdog, other users of the counters, the kernel's IBS and a debugger.
# full: 5.10/zen3 6.12/zen3 debug/zen3 5.10/zen4 7.3/zen4 debug/zen4

# shellcheck source=tests/suites/recording.bash
. /work/tests/suites/recording.bash

among_nmis neighbours
