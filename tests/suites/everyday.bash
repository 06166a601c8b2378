# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The table of everyday commands, which two suites run with different versions of perf.

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

cgroup=/sys/fs/cgroup/everyday
chmod 777 .

# in_scope SCOPE [as_user] OPTION...: record the workload.
in_scope()
{
	local scope=$1 as=() subject status=0

	shift
	[[ $1 != as_user ]] || as=(as_user)
	case $scope in
	alone) records "$@" -- "${workload[@]}" ;;
	-g) records "$@" -g -- "${workload[@]}" ;;
	-a) records "$@" -a -- "${workload[@]}" ;;
	-C) records "$@" -C 1 -- taskset -c 1 "${workload[@]}" ;;
	-G) records "$@" -a -e cycles -G everyday -- \
		sh -c "echo 0 >$cgroup/cgroup.procs; exec ${workload[*]}" ;;
	-p)
		"${as[@]}" sh -c 'echo $$ >pid; exec known_edges run a 1000000000' &
		until subject=$(cat pid 2>/dev/null) && [[ $(<"/proc/$subject/comm") == known_edges ]]; do
			sleep 0.01
		done
		records "$@" -p "$subject" -- sleep 0.05 || status=$?
		kill "$subject"
		wait
		rm pid
		return $status ;;
	esac
}

# is_right: the profile is true and full, and the module has logged nothing.
is_right()
{
	known_edges judge a perf.data && known_edges full perf.data && ! dmesg -c | grep amd_brs_ext:
}

# gives_profile SCOPE [as_user] OPTION...
gives_profile() { in_scope "$@" && is_right; }

# is_denied SCOPE OPTION...: perf's core answers EACCES, which the module never does.
is_denied()
{
	local record=(perf record -N -B --no-bpf-event -o perf.data)

	in_scope "$1" as_user "${@:2}" 2>&1 | grep -q perf_event_paranoid &&
		! dmesg -c | grep amd_brs_ext:
}

# advised: the options that status suggests to a normal user.
advised() { as_user amd-brs-ext status | sed -n "s/^$1 *perf record \(.*\) -- COMMAND.*/\1/p"; }

# for_user SCOPE OPTION...
for_user()
{
	local label=Next: advice

	if in_scope "$1" as_user "${@:2}" 2>/dev/null; then
		is_right
		return
	fi
	is_denied "$@" || return
	# No line gives a normal user a whole CPU.
	[[ $1 != -[aCG] ]] || return 0
	[[ $1 != -g ]] || label=Chains:
	read -ra advice < <(advised $label)
	echo "# the kernel denies it; status advises ${advice[*]}"
	gives_profile "$1" as_user "${advice[@]}"
}

# Branches are all that perf top -b lists.
top_shows_workload()
{
	local try

	rm -f top
	# shellcheck disable=SC2094 # the loop waits for what perf writes
	for ((try = 0; try < 40; try++)); do
		! grep -Eqs '%.*laps_a' top || break
		"${workload[@]}"
		sleep 0.3
	done | { cat; echo q; } | stdbuf -oL perf top --stdio -d 1 -K "$@" >top 2>&1
	grep -Eq '%.*laps_a' top || { tail top; false; }
}

load_for_plain_commands && mkdir $cgroup || exit
trap 'rmdir $cgroup' EXIT
dmesg -C
for filter in -b '-j any,u'; do
	read -ra options <<<"$filter"
	for scope in alone -a -C -p -G -g; do
		check "root: $filter, $scope" gives_profile $scope "${options[@]}"
		check "a normal user: $filter, $scope" for_user $scope "${options[@]}"
	done
done
check "root: perf top -b" top_shows_workload -b
