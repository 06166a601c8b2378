# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# When BRS takes counter 0, the watchdog stays first in the driver's list of events. Behind
# a task's event, EL8 and EL9.2 would zero its counter and report a lockup.
# test: 6.1/zen3
# full: 6.12/zen3

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

tracing=/sys/kernel/tracing

# adds: how often the first event in the trace is added, and how often behind another.
adds()
{
	awk '/ (add|del): / && !watchdog { watchdog = $NF }
		/ del: / { delete listed[$NF] }
		/ add: / {
			if ($NF == watchdog) {
				all++
				for (event in listed) { behind++; break }
			}
			listed[$NF]
		}
		END { print all + 0, behind + 0 }' $tracing/per_cpu/cpu0/trace
}

modprobe amd_brs_ext || exit
trap 'echo 0 >$tracing/events/kprobes/enable; : >$tracing/kprobe_events' EXIT
echo 0 >/proc/sys/kernel/nmi_watchdog
: >$tracing/trace
printf 'p:%s x86_pmu_%s event=%%di\n' add add del del >$tracing/kprobe_events
echo 1 >$tracing/events/kprobes/enable
echo 1 >/proc/sys/kernel/nmi_watchdog

workload=(taskset -c 0 perf stat -o /dev/null -e instructions:u "${workload[@]}")
check "a sampler beside a task's counter gives a true profile" profiles -b -e cycles:u
read -r all behind < <(adds)
check "the watchdog was moved" between 2 "$all" 1000000
check "and never added behind another event" equal "$behind" 0
