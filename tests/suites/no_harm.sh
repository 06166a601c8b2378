# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What works without the module gives the same result with it.
# test: 6.1/zen3 6.12/zen4
# full: */zen3 */zen4

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

# The attributes that perf settles on, after probing for precision.
default_recording() { "${record[@]}" -- true && perf evlist -v -i perf.data; }

stock_requests >requests.before
default_recording >recording.before
"${record[@]}" -b -e cycles -- true 2>/dev/null && kernel_serves_it=1
modprobe amd_brs_ext
stock_requests >requests.after

check "some requests work without the module" grep -q ': works' requests.before
check "each of them gives the same result with it" \
	equal "$(grep ': works' requests.before | grep -vxFf requests.after)" ''
check "requests without a branch stack keep their errno" \
	diff <(grep -E '^(counting|sampling)' requests.before) \
	<(grep -E '^(counting|sampling)' requests.after)
check "no precise request with a branch stack is accepted" fails grep '^precise.*works' requests.after
check "a plain perf record picks the same event" diff recording.before <(default_recording)
check "the NMI watchdog is still on" equal "$(</proc/sys/kernel/nmi_watchdog)" 1

if [[ $kernel_serves_it ]]; then
	check "the kernel's own LBR driver keeps serving perf record -b" \
		equal "$(driver_samples "${record[@]}" -b -- "${workload[@]}")" 0
	check "and its profile is true" known_edges judge a perf.data
else
	check "the module serves perf record -b, as perf stat -a shows by its tally" \
		between 10 "$(driver_samples "${record[@]}" -b -- "${workload[@]}")" 10000
fi
