# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The model has the registers of its profile, refuses what hardware refuses and keeps tallies.
# test: 6.1/zen3 6.1/zen4
# full: 6.1/none 6.12/zen5 5.10/zen4 5.10/zen4:no_freeze=2:lbr_dirty_reset:hypervisor

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

debug_ctl=0x1d9 select=0xc000010e extn=0xc000010f from=0xc0010300 to=0xc0010301
status=0xc0000300 global=0xc0000301 fetch=0xc0011030 op=0xc0011033
status_clear=0xc0000302 status_set=0xc0000303 frozen=$((1 << 58))
hypervisor=0x4d500300 skid=0x4d500306

# adds TALLY N COMMAND...
adds()
{
	local before

	before=$(model get "$1")
	"${@:3}" >/dev/null 2>&1
	equal $(($(model get "$1") - before)) "$2"
}

faults() { adds faults 1 model "$@"; }
reads_back() { model wrmsr "$1" "$2" && equal "$(model rdmsr "$1")" "$3" && model wrmsr "$1" 0; }
has_flag() { grep -qw "$1" /proc/cpuinfo && echo 1 || echo 0; }

expect_undefined
echo 0 >/proc/sys/kernel/nmi_watchdog

check "the hypervisor bit follows its switch" equal "$(has_flag hypervisor)" "$(model get hypervisor)"
check "so does the address width" grep -q "$((48 + 9 * $(model get la57))) bits virtual" /proc/cpuinfo
check "a reserved bit of a selector faults" faults wrmsr 0xc0010200 0x200000
check "a counter has 48 bits" reads_back 0xc0010205 0xffff800000000001 0x800000000001
model wrmsr 0xc0010006 7
check "the legacy address is the same counter" equal "$(model rdmsr 0xc0010205)" 0x7
check "an access is tallied" adds accesses 1 model rdmsr 0xc0010200
check "but not as one to the branch hardware" adds branch_accesses 0 model rdmsr 0xc0010200
check "a switch refuses a value out of range" faults wrmsr $skid 0xffffffff
check "a boot switch cannot be set" faults wrmsr $hypervisor 1

case $CPU in
none)
	for msr in $extn $from $status $op; do
		check "MSR $msr is absent" faults rdmsr "$msr"
	done
	;;
zen3*)
	check "the LBR enable bit faults" faults wrmsr $extn 0x40
	check "LBR Select is absent" faults rdmsr $select
	check "GlobalStatus is absent" faults rdmsr $status
	check "the freeze bit faults" faults wrmsr $debug_ctl 0x800
	check "L3MissOnly faults" faults wrmsr $op 0x10000
	check "To keeps the driver's marker" reads_back $to 0xfffffffffffffffe 0xfffffffffffffffe
	check "bits 4:3 clear are undefined" adds undefined 1 model wrmsr $extn 0
	check "the idle value is not" adds undefined 0 model wrmsr $extn 0x18
	;;
*)
	check "the BRS pattern faults" faults wrmsr $extn 0x1c
	check "GlobalStatus is read-only" faults wrmsr $status 0
	check "a seventh counter faults" faults wrmsr $global 0x40
	check "Select drops its upper bits" reads_back $select 0xffff 0x1ff
	check "From copies bit 57 upwards" reads_back $from 0x200000000000000 0x7e00000000000000
	check "To does so below its flags" reads_back $to 0xa200000000000000 0xbe00000000000000
	check "the freeze bit faults only with no_freeze=2" \
		adds faults $(($(model get no_freeze) == 2)) model wrmsr $debug_ctl 0x800
	model wrmsr $debug_ctl 0
	check "StatusSet freezes where a freeze exists" \
		adds lbr_freezes $(($(model get no_freeze) % 3 == 0)) model wrmsr $status_set $frozen
	model wrmsr $status_clear $frozen
	model wrmsr $extn 0x40
	check "a write while recording is undefined" adds undefined 1 model wrmsr $to 0
	model wrmsr $extn 0
	;;
esac

if [[ $CPU != none ]]; then
	check "a branch register's access is tallied" adds branch_accesses 1 model rdmsr $from
	check "the fetch address is read-only" faults wrmsr 0xc0011031 0
	check "OpData4 is absent" faults rdmsr 0xc001103d
	# No driver waits for these samples.
	model set ibs_silent 1
	check "an op MaxCnt of 0x80 is illegal" adds ibs_illegal 1 model wrmsr $op 0x20008
	check "0x90 is legal" adds ibs_illegal 0 model wrmsr $op 0x20009
	check "a fetch MaxCnt of 0 is illegal" adds ibs_illegal 1 model wrmsr $fetch 0x1000000000000
	model wrmsr $op 0
	model wrmsr $fetch 0
	model reset
	check "reset puts a switch back" equal "$(model get ibs_silent)" 0
fi

model -c 1 wrmsr 0xc001020a 0x76
model -c 1 rdmsr 0xc001103d 2>/dev/null
before=$(model get faults)
echo 0 >/sys/devices/system/cpu/cpu1/online
check "an offline CPU keeps its share of a tally" equal "$(model get faults)" "$before"
echo 1 >/sys/devices/system/cpu/cpu1/online
check "and still has it afterwards" between 1 "$(model -c 1 get faults)" "$before"
check "its registers are reset" equal "$(model -c 1 rdmsr 0xc001020a)" 0x0
# Later kernels overwrite these as the CPU starts.
if [[ $KERNEL/$CPU == 5.10/zen4* ]]; then
	check "GlobalCtl resets to all counters" equal "$(model -c 1 rdmsr $global)" 0x3f
	check "Select resets as lbr_dirty_reset says" \
		equal $(($(model -c 1 rdmsr $select))) $((0x1ff * $(model get lbr_dirty_reset)))
fi
