# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The tools that look for ibs_op and ibs_fetch work per task, for root and for a normal user.
# test: 6.1/zen4
# full: */zen3 */zen4 6.1/zen5 6.1/zen6

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

chmod 777 .
read -r major minor < <(perf --version | grep -oP '\d+\.\d+' | head -n1 | tr . ' ')
perf_version=$((100 * major + minor))

finds_loop()
{
	records "$@" -- table_reader &&
		prints '^ +([6-9].|100)\...% .*walk_table' perf report -f --stdio -s sym
}

# subcommand [as_user] TOOL PROGRAM
subcommand()
{
	rm -f perf.data
	"${@:1:$#-2}" perf "${@: -2:1}" record -- -q -N -B --no-bpf-event "${!#}"
}

finds_array()
{
	subcommand "$@" mem table_reader &&
		prints 'probed_table\+0x' "$@" perf mem report --stdio --sort symbol_daddr
}

# The first line of the table of shared cache lines.
finds_shared_line()
{
	local address

	address=$(nm /rig/bin/false_sharing | awk '$3 == "shared_line" { sub("^0*", "", $1); print $1 }')
	subcommand "$@" c2c false_sharing && prints "^ +0 +0x$address " "$@" perf c2c report --stdio
}

# The attributes that perf settles on for commands that work without the module.
opened()
{
	local options

	for options in '' -a '-a -e ibs_op//' '-a -e cycles:pp'; do
		# shellcheck disable=SC2086 # a list of options
		records $options -F 100 -- true 2>/dev/null && perf evlist -v
	done
	records as_user -- true && perf evlist -f -v
	# perf top shows what it asks for, and the last request is the one that worked.
	timeout -s KILL 60 perf top --stdio -vv 2>&1 | sed -n '/precise_ip/p; /mmap size/q' | uniq
}

opened >before
modprobe amd_brs_ext || exit
check "plain perf record and perf top open what they open without the module" diff before <(opened)

for as in '' as_user; do
	who=${as:+a normal user}
	for event in ibs_op//u ibs_op// ibs_fetch//u ibs_op/cnt_ctl=1/u ibs_fetch/rand_en=1/u; do
		check "${who:-root}: -e $event" finds_loop $as -c 20000 -e $event
	done
	((perf_version >= 601)) || continue
	check "${who:-root}: perf mem record and report" finds_array $as
	((perf_version < 612)) ||
		check "${who:-root}: perf annotate --data-type" \
			prints 'Annotate type' $as perf annotate --stdio --data-type
done
records as_user -e ibs_op/config=0x500,period=0/u -- table_reader
check "a period in config is honoured" between 300 "$(perf script -f -F ip | wc -l)" 500
[[ $CPU == zen3 ]] || check "l3missonly" finds_loop as_user -c 2000 -e ibs_op/l3missonly=1/u
[[ $CPU != zen[56] ]] || check "ldlat" finds_loop as_user -c 2000 -e ibs_op/ldlat=128/u

# From 6.14 to 6.19 the kernel's driver checks rights in NMI for an event that asks for raw data.
spy=/sys/module/spy/parameters
modprobe spy && records as_user -R -d -c 200000 -e ibs_op//u -- true
check "the kernel's driver is asked for no field" \
	test "$(<$spy/ibs_adds)" -gt 0 -a "$(<$spy/ibs_fields)" = 0
rmmod spy
((perf_version >= 601)) || exit 0

records as_user -R -c 200000 -e ibs_op//u -- table_reader
check "perf report -D decodes the raw data" prints '^ibs_op_data3:.*LdOp 1' perf report -f -D

# Zen3 does not say whether a line was modified, and perf c2c needs a kernel with NUMA.
[[ $CPU != zen3 && -d /sys/devices/system/node ]] || exit 0
check "root: perf c2c lists the line that two threads share" finds_shared_line
echo 1 >/proc/sys/kernel/perf_event_paranoid
check "a normal user at paranoid 1: so it does" finds_shared_line as_user
