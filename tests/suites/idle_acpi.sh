# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# BRS pauses for idle, under acpi_idle.
# test: 6.1/zen3
# full: */zen3
# boot: --acpi-idle

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

check "acpi_idle drives idle" equal "$(</sys/devices/system/cpu/cpuidle/current_driver)" acpi_idle
modprobe amd_brs_ext && idle
