# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# BRS is off while acpi_pad idles a CPU, which it does with no tracepoint.
# full: */zen3
# boot: --acpi-idle

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

modprobe amd_brs_ext && modprobe acpi_pad && cd "$TMPDIR" || exit
idle_cpus=$(find /sys/devices -name idlecpus)
trap 'echo 0 >"$idle_cpus"; rmmod acpi_pad' EXIT

idle=$(model get idle) armed=$(model get idle_armed)
"${record[@]}" -a -b -e amd_brs_ext/taken_branches/ -c 100003 -- \
	sh -c "echo 1 >$idle_cpus; sleep 0.02; echo 0 >$idle_cpus"
check "acpi_pad has idled a CPU" between 100 $(($(model get idle) - idle)) 100000000
check "BRS was off each time" equal "$(model get idle_armed)" "$armed"
