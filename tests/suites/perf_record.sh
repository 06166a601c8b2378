# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perf record on the module's own events: groups, cgroups, filters and perf script.
# test: 5.10/zen4
# full: */zen3 */zen4

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

sampler=amd_brs_ext/taken_branches,period=20021/u

# Each of the events in perf.data has samples.
sampled_events()
{
	perf report -i perf.data --stdio --no-group --sort comm 2>/dev/null | grep -c '^# Samples: [1-9]'
}

# Copy b runs outside the cgroup, so any sample of it would be judged foreign.
profiles_cgroup()
{
	local cgroup=/sys/fs/cgroup/recorded

	mkdir $cgroup
	"${record[@]}" -a -b -e $sampler -G recorded -- bash -c \
		"known_edges run b 200000 & echo 0 >$cgroup/cgroup.procs; ${workload[*]}; wait"
	rmdir $cgroup && known_edges judge a perf.data
}

# explains CAUSE OPTION...: newer versions of perf go on without an event that is refused.
explains()
{
	dmesg -C
	"${record[@]}" "${@:2}" -- true 2>/dev/null
	prints "amd_brs_ext: .*$1.*; ." dmesg
}

load_for_plain_commands
check "one cgroup" profiles_cgroup
check "system-wide, with kernel branches" \
	profiles -a -j any,u,k,save_type -e amd_brs_ext/taken_branches/ -F 10000
check "a type filter, in frequency mode on cycles" \
	profiles -j any_call,u,save_type -e amd_brs_ext/core_cycles/u -F 10000
check "a sampler that reads the counters of its group" \
	profiles -b -e "{$sampler,amd_brs_ext/retired_insns/u}:S"
check "the same with stock events" profiles -b -e '{cycles:u,instructions:u}:S'

check "two samplers in a group" \
	profiles -b -e '{amd_brs_ext/core_cycles/u,amd_brs_ext/retired_insns/u}'
check "both have samples" equal "$(sampled_events)" 2
check "-b -e '{cycles:u,instructions:u}'" profiles -b -e '{cycles:u,instructions:u}'
check "both have samples" equal "$(sampled_events)" 2

check "--call-graph lbr is refused" fails "${record[@]}" --call-graph lbr -- true
check "and the log says why" explains '[Cc]all' --call-graph lbr
