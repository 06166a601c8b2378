# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # the expressions are Perl's
# amd-brs-ext status names who holds the hardware, and says the same in JSON.
# test: 6.12/zen4
# full: */zen3 */zen4 debug/zen3 debug-7.3/zen3

# shellcheck source=tests/suites/cli.bash
. /work/tests/suites/cli.bash

cd "$TMPDIR" || exit
status=(amd-brs-ext status)
awkward='a "b\ c'

# beside OPTIONS COMMAND...: run it under a system-wide recording by a program with an awkward name.
beside()
{
	# shellcheck disable=SC2086 # a list of options
	(exec -a perf "./$awkward" "${record[@]:1}" -a -c 10000019 $1 -- "${@:2}")
}

# fields: the name of each member in the JSON on standard input.
fields() { grep -oP '^ *"\K\w+(?=":)' | sort -u; }
documented() { while read -r field; do grep -qw "$field" /rig/share/man/man1/* || return; done; }

ln -s /usr/bin/perf "$awkward"
[[ $KERNEL != 5.10 ]] || ln -sf /usr/bin/perf_5.10 "$awkward"
check "without the module, JSON says what to do" \
	holds 1 '!$j->{module}{loaded} && $j->{next} =~ /modprobe/ && !defined $j->{holders}' -- \
	"${status[@]}" --json
modprobe amd_brs_ext || exit
check "at first nobody holds anything" says 0 '^In use by: +nobody' -- "${status[@]}"
check "a normal user is not told" says 0 '^In use by: +unknown' -- as_user "${status[@]}"
check "a sampler of ours is named" \
	says 0 '^In use by: +a "b. c\[[0-9]+\] holds the branch hardware through the module$' -- \
	beside '-b -e amd_brs_ext//' "${status[@]}"
check "so are the IBS events of either driver" says 0 "holds ibs_op through the kernel's" \
	'holds ibs_fetch through the module' -- \
	beside '-e ibs_op// -e amd_brs_ext/ibs_fetches/' "${status[@]}"
[[ $(<$pmu/caps/kernel_driver) == 0 ]] ||
	check "and the kernel's own branch events" says 0 "branch hardware through the kernel's" -- \
		beside '-b -e r00c4' "${status[@]}"
check "in JSON a name stays text, and comes once" \
	holds 0 '@{$j->{holders}} == 1 && $j->{holders}[0]{name} eq q(a "b\\ c)' -- \
	beside '-b -e amd_brs_ext//' "${status[@]}" --json
check "the man page has every field" documented < <({
	beside '-b -e amd_brs_ext//' "${status[@]}" --json
	amd-brs-ext selftest --json
} | fields)
