# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For suites that run the perf tool on the workload with known edges.

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

cd "${TMPDIR:-/tmp}" || exit

workload=(known_edges run a 200000)

# records [as_user] OPTION... -- COMMAND...: into a new perf.data.
records()
{
	local as=()

	[[ $1 != as_user ]] || { as=(as_user); shift; }
	rm -f perf.data
	"${as[@]}" "${record[@]}" "$@"
}

# profiles [as_user] OPTION...: perf record gives a true and complete profile.
profiles() { records "$@" -- "${workload[@]}" && known_edges judge a perf.data; }

# Some kernels' own LBR driver shows kernel addresses in user-only stacks, and
# docs/support.md advises adopt=all there.
load_for_plain_commands()
{
	local adopt=Y

	if records as_user -e cycles:u -j any,u -- "${workload[@]}" 2>/dev/null &&
		! known_edges judge a perf.data; then
		echo "# the kernel's own driver gives a false profile"
		adopt=all
	fi
	modprobe amd_brs_ext adopt=$adopt
}

# driver_samples COMMAND...: print how many samples the module delivered while it succeeded.
driver_samples()
{
	perf stat -a -x, -o tally -e amd_brs_ext/brs_ext_samples/ -- "$@" >&2 &&
		grep -oE '^[0-9]+' tally
}
