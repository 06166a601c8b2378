# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# NMIs at any instruction of the add, del, start, stop, idle and switch paths.
# full: 5.10/zen3 6.12/zen3 debug/zen3 5.10/zen4 7.3/zen4 debug/zen4

# shellcheck source=tests/suites/recording.bash
. /work/tests/suites/recording.bash

seeds=6
[[ $KERNEL != debug ]] || seeds=2
among_nmis injection 1 $seeds
