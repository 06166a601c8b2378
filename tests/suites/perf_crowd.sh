# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Eight runs of perf record at once, each on a task of its own.
# full: 5.10/zen4 6.1/zen3

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

laps=200000 edges_a_lap=23 period=40009 copies=(a b c)
due=$((laps * edges_a_lap / period))

has_its_samples()
{
	local verdict

	wait "${runs[$1]}" || return
	verdict=$(known_edges judge "${copies[$1 % 3]}" "$1.data") || { echo "$verdict"; return 1; }
	read -r _ stacks _ <<<"$verdict"
	between $due "$stacks" $((due * 11 / 10))
}

modprobe amd_brs_ext && cd "$TMPDIR" && mkfifo ready go || exit
exec 3<>ready 4<>go
for n in {0..7}; do
	# No workload starts before all eight are being recorded.
	"${record[@]}" -o "$n.data" -m 32 -e r0c4:u -c $period -j any,u -- \
		sh -c "echo >ready; read -r _ <go; exec known_edges run ${copies[n % 3]} $laps" &
	runs[n]=$!
done
read -r -N 8 -t 100 -u 3 || exit
printf '\n%.0s' {0..7} >&4
for n in {0..7}; do
	check "perf record $((n + 1)) of 8 has all its samples, and only its own edges" \
		has_its_samples "$n"
done
