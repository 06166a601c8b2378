# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # the expressions are Perl's
# Each verdict of amd-brs-ext selftest, on a sound CPU and on one with that flaw.
# test: 6.1/zen3 6.12/zen4
# full: */zen3 */zen4 6.12/zen5 6.1/zen6 7.3/zen6 6.1/zen3-desktop 6.1/zen4:no_freeze

# shellcheck source=tests/suites/cli.bash
. /work/tests/suites/cli.bash

# finds WHAT STATUS PATTERN...
finds() { check "$1" says "${@:2}" -- amd-brs-ext selftest; }

# with SWITCH VALUE WHAT STATUS PATTERN...: the module is loaded on the flawed CPU.
with()
{
	rmmod amd_brs_ext && model set "$1" "$2" && modprobe amd_brs_ext || exit
	finds "$1: $3" "${@:4}"
	model reset
}

finds "it asks for the module" 1 '^Next: .*not loaded'
modprobe amd_brs_ext || exit
sound=('^Version: ' '^CPU: .*family' '^IBS op: +pass' '^IBS fetch: +pass' '^Result: .*works')
branches=('^Records: +pass' '^Samples: +pass' '^Switches: +pass')

case $CPU in
zen3-desktop)
	finds "IBS passes and the rest does not apply" 0 "${sound[@]}" '^Records: +n/a' ;;
zen3)
	finds "BRS and IBS pass" 0 "${sound[@]}" "${branches[@]}" '^Adoption: +pass' \
		'^BRS counter: +pass' '^Freeze: +n/a'
	with lose_branch 50 "a gap is found" 4 '^Records: +FAIL .*gap'
	with brs_counter0_only 1 "the watchdog makes way" 0 "${branches[@]}" '^BRS counter: +pass' ;;
*:no_freeze)
	finds "a missing freeze is no failure" 0 "${sound[@]}" "${branches[@]}" '^Freeze: +n/a' ;;
*)
	finds "LBRv2 and IBS pass" 0 "${sound[@]}" "${branches[@]}" '^LBR marker: +pass' \
		'^Freeze: +pass' '^BRS counter: +n/a'
	check "a normal user gets all but the freeze" \
		says 1 "${branches[@]}" '^Freeze: +untested' '^Next: +sudo' -- as_user amd-brs-ext selftest
	echo all >/sys/module/amd_brs_ext/parameters/adopt
	finds "adoption is tried where it reaches the module" 0 '^Adoption: +pass'
	model set lbr_no_shift 1
	finds "a marker that fails after loading lets records through" 4 '^Switches: +FAIL'
	with lbr_no_shift 1 "the module falls back to wiping" 0 "${branches[@]}" '^LBR marker: +fallback'
	with freeze_broken 1 "the freeze fails" 4 "${branches[@]}" '^Freeze: +FAIL'
	with lose_branch 50 "a gap is found" 4 '^Records: +FAIL .*gap' ;;
esac
with ibs_silent 1 "both units fail" 4 '^IBS op: +FAIL' '^IBS fetch: +FAIL' '^Result: .*bug report'
check "JSON has the same verdict and exit status" \
	holds 4 '$j->{exit_status} == 4 && $j->{checks}[0]{name} eq "records"' -- \
	with_switch ibs_silent 1 amd-brs-ext selftest --json

# tried_on CPUS COMMAND...
tried_on()
{
	holds 0 'join(",", map { $_->{cpu} } grep { $_->{name} eq "ibs_op" } @{$j->{checks}})
		eq "'"$1"'"' -- "${@:2}"
}

topology=/sys/devices/system/cpu/cpu1/topology/physical_package_id
rmmod amd_brs_ext && modprobe amd_brs_ext || exit
cp ${topology/cpu1/cpu0} "$TMPDIR/same"
echo 7 >"$TMPDIR/other"
check "one socket is tried once" \
	tried_on 0 covering $topology "$TMPDIR/same" amd-brs-ext selftest --json
check "a second socket is tried too" \
	tried_on 0,1 covering $topology "$TMPDIR/other" amd-brs-ext selftest --json
check "--all-cpus tries each CPU" \
	tried_on 0,1 covering $topology "$TMPDIR/same" amd-brs-ext selftest --json --all-cpus
check "but none outside the caller's set" tried_on 1 taskset -c 1 amd-brs-ext selftest --json --all-cpus
