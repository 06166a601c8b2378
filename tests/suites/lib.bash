# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What suites and scenarios share. Each check prints "ok - WHAT" or "not ok - WHAT".

# shellcheck disable=SC2034 # for those who source it
pmu=/sys/bus/event_source/devices/amd_brs_ext
# The options leave out slow work that has nothing to do with the PMU.
# shellcheck disable=SC2034
record=(perf record -q -N -B --no-bpf-event -o perf.data)

# check WHAT COMMAND...: COMMAND must succeed.
check()
{
	if "${@:2}"; then
		echo "ok - $1"
	else
		printf 'not ok - %s\n#   status %d from: %.500s\n' "$1" $? "${*:2}"
	fi
}

# The commands below are meant for check, and say why when they fail.

# fails COMMAND...: it was found, ran and returned an error, which is 255 from perf.
# A time-out or a death by signal is no refusal.
fails()
{
	local status=0

	"$@" || status=$?
	((status > 0 && status < 124 || status == 255))
}

# equal ACTUAL EXPECTED
equal() { [[ $1 == "$2" ]]; }

# between LOW ACTUAL HIGH: for whole numbers.
between() { [[ $2 =~ ^-?[0-9]+$ ]] && (($1 <= $2 && $2 <= $3)); }

# prints PATTERN COMMAND...: it succeeds, and a line of its output or errors matches.
prints()
{
	local output

	output=$("${@:2}" 2>&1) && grep -Eq -- "$1" <<<"$output" && return
	tail -n 20 <<<"$output" | sed 's/^/#   /'
	return 1
}

# logs PATTERN COMMAND...: it succeeds, and the module logs one line, which matches.
logs()
{
	local lines

	dmesg -C
	"${@:2}" || return
	lines=$(dmesg -t | grep '^amd_brs_ext: ')
	[[ $lines != *$'\n'* ]] && grep -Eq -- "$1" <<<"$lines" && return
	echo "#   logged: ${lines:-nothing}"
	return 1
}

# as_user COMMAND...: as nobody, with no capability.
as_user() { HOME=/tmp setpriv --reuid=65534 --regid=65534 --clear-groups -- "$@"; }

# expect_undefined: this suite does on purpose what the hardware leaves undefined.
expect_undefined() { : >/run/expect-undefined; }

# loaded COMMAND...: with the module loaded.
loaded() { modprobe amd_brs_ext && "$@"; }

without_watchdog() { echo 0 >/proc/sys/kernel/nmi_watchdog && "$@"; }

# with_idle_driver NAME COMMAND...
with_idle_driver()
{
	check "the idle driver is $1" equal "$(</sys/devices/system/cpu/cpuidle/current_driver)" "$1"
	"${@:2}"
}

other_undefined() { echo $(($(model get undefined) - $(model get undefined_brs_counter))); }

# among_nmis COMMAND...: other NMIs come while BRS holds its own, and the kernel's
# handler may then reload the counter that BRS watches.
# The suite "hostile" tries each thing that a CPU could make of that.
among_nmis()
{
	local before

	expect_undefined
	before=$(other_undefined)
	"$@" || return
	check "nothing else that is undefined is asked of the hardware" \
		equal "$(other_undefined)" "$before"
}
