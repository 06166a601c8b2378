# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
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
branches=('^Records: +pass' '^Switches: +pass')

case $CPU in
zen3-desktop)
	finds "IBS passes and the rest does not apply" 0 "${sound[@]}" '^Records: +n/a' ;;
zen3)
	finds "BRS and IBS pass" 0 "${sound[@]}" "${branches[@]}" '^BRS counter: +pass' '^Freeze: +n/a'
	with lose_branch 50 "a gap is found" 4 '^Records: +FAIL .*gap'

	# The watchdog has counter 0.
	dmesg -C
	with brs_counter0_only 1 "stacks are empty" 4 '^Records: +FAIL .*empty' '^BRS counter: +FAIL'
	check "the module logs the cure" prints 'amd_brs_ext: .*; .*nmi_watchdog' dmesg
	echo 0 >/proc/sys/kernel/nmi_watchdog
	with brs_counter0_only 1 "after the cure, only the other counters fail" 4 "${branches[@]}" \
		'^BRS counter: +FAIL' ;;
*:no_freeze)
	finds "a missing freeze is no failure" 0 "${sound[@]}" "${branches[@]}" '^Freeze: +n/a' ;;
*)
	finds "LBRv2 and IBS pass" 0 "${sound[@]}" "${branches[@]}" '^LBR marker: +pass' \
		'^Freeze: +pass' '^BRS counter: +n/a'
	check "a normal user gets all but the freeze" \
		says 1 "${branches[@]}" '^Freeze: +untested' '^Next: +sudo' -- as_user amd-brs-ext selftest
	model set lbr_no_shift 1
	finds "a marker that fails after loading lets records through" 4 '^Switches: +FAIL'
	with lbr_no_shift 1 "the module falls back to wiping" 0 "${branches[@]}" '^LBR marker: +fallback'
	with freeze_broken 1 "the freeze fails" 4 "${branches[@]}" '^Freeze: +FAIL'
	with lose_branch 50 "a gap is found" 4 '^Records: +FAIL .*gap' ;;
esac
with ibs_silent 1 "both units fail" 4 '^IBS op: +FAIL' '^IBS fetch: +FAIL' '^Result: .*bug report'
