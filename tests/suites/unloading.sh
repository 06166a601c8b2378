# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Load and unload cycles, and unloading after a sleeping task was watched.
# full: 5.10/zen3 6.1/zen3 6.12/zen3 debug/zen3 5.10/zen4 7.3/zen4 debug/zen4

# shellcheck source=tests/suites/recording.bash
. /work/tests/suites/recording.bash

cycles=6
[[ $KERNEL/$CPU != 6.12/zen3 ]] || cycles=200
among_nmis unloading $cycles
