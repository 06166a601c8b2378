# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For suites in which other NMIs come while BRS holds its own.

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

other_undefined() { echo $(($(model get undefined) - $(model get undefined_brs_counter))); }

# among_nmis COMMAND...: the kernel's handler may then reload the counter that BRS watches.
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
