# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The model counts exactly and interrupts where it should.
# test: 6.1/zen3 6.1/zen4
# full: */zen3 */zen4 6.12/zen5

echo 0 >/proc/sys/kernel/nmi_watchdog
trap 'echo 1 >/sys/bus/event_source/devices/cpu/rdpmc' EXIT
echo 2 >/sys/bus/event_source/devices/cpu/rdpmc
model_counters
