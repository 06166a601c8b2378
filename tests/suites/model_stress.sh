# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# With CPUs in parallel, skid and NMIs injected into the PMU code, the kernel's
# own drivers still give true records and meet no unknown NMI.
# full: 6.12/zen4
# boot: --threads

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

address() { grep -m1 " $1\$" /proc/kallsyms | sed 's/ .*//; s/^/0x/'; }

# The driver never cuts its stack where a freeze made it miss branches, which
# shows when a forced sample closely follows a late one. User mode needs no freeze.
model set freeze_broken 1
model set skid 1000
model set ibs_late 2
model set inject_from "$(address x86_pmu_enable)"
model set inject_to "$(address perf_ibs_nmi_handler)"
model set inject 300

for copy in a b; do
	"${record[@]}" -o "$TMPDIR/$copy" -j any,u -e r00c4:u -c 10000 known_edges run $copy 60000 &
done
"${record[@]}" -o "$TMPDIR/ibs" -a -e ibs_op// -e ibs_fetch// -c 200000 known_edges run c 60000
wait

check "NMIs were injected" between 10 "$(model get injected)" 100000000
check "IBS sampled" between 50 "$(model get ibs_samples)" 100000000
model reset
for copy in a b; do
	check "the profile of copy $copy is true" known_edges judge $copy "$TMPDIR/$copy"
done
