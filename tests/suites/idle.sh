# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# BRS pauses for idle, with no idle driver.
# test: 5.10/zen3 6.1/zen3 6.12/zen3
# full: 7.3/zen3 debug/zen3 clang/zen3

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

check "there is no idle driver" equal "$(</sys/devices/system/cpu/cpuidle/current_driver)" none
modprobe amd_brs_ext && idle
