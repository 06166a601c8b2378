# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What amd-brs-ext status makes of each kind of machine.
# test: 6.12/zen4
# full: 6.1/zen3-desktop 7.3/zen3-desktop 5.10/zen2 6.1/intel 6.1/none 6.1/none:hypervisor
# full: brs/zen3 7.3/zen4 6.1/zen4:no_freeze 6.12/zen4:hypervisor

# shellcheck source=tests/suites/cli.bash
. /work/tests/suites/cli.bash

# concludes WHAT STATUS PATTERN...
concludes() { check "$1" says "${@:2}" -- amd-brs-ext status; }

case $KERNEL/$CPU in
7.3/zen3-desktop)
	concludes "desktop Zen3 on a new kernel gains nothing" 3 '^Branches: +none: desktop' \
		"^Module adds: +nothing: this kernel's own IBS" '^Next: .*ibs_op/swfilt'
	check "the event that it suggests works for a normal user" \
		as_user "${record[@]}" -o "$TMPDIR/perf.data" -d -W -e ibs_op/swfilt=1/u true ;;
*/zen3-desktop)
	concludes "desktop Zen3 has no BRS, and gains IBS" 1 '^Branches: +none: desktop' \
		'^Module adds: +IBS per task' '^BOLT: +perf2bolt -nl' '^Next: +sudo modprobe'
	modprobe amd_brs_ext
	concludes "once loaded, it is offered IBS" 0 '^Next: .*amd_brs_ext/ibs_op_cycles/' ;;
*/zen2)
	concludes "Zen2 has no branch hardware, and gains IBS" 1 '^Branches: +none: Zen2' \
		'^Module adds: +IBS per task' ;;
*/intel)
	concludes "Intel gains nothing" 3 '^Branches: +not an AMD CPU' '^Module adds: +nothing' ;;
*/none:hypervisor)
	concludes "a virtual machine is sent to its host" 3 '^Kernel: .*in a virtual machine' \
		'^Branches: .*hypervisor hides' '^IBS: .*hypervisor hides' '^Next: .*on the host' ;;
*/none)
	concludes "bare metal without the hardware is sent to its BIOS" 3 '^Kernel: .*bare metal' \
		'^Branches: .*BIOS' '^IBS: .*BIOS' '^Module adds: +nothing' ;;
brs/zen3)
	concludes "a kernel with its own BRS driver gains what that refuses" 1 \
		'^Module adds: +frequency mode' ;;
*/zen4:no_freeze)
	concludes "a missing freeze is explained" 1 '^Branches: +LBRv2, without freeze' ;;
*/zen4:hypervisor)
	concludes "a virtual machine that offers the hardware can use it" 1 \
		'^Kernel: .*in a virtual machine' '^Branches: +LBRv2' '^Next: +sudo modprobe'
	check "the module loads there" modprobe amd_brs_ext
	check "and works" says 0 '^Records: +pass' '^IBS op: +pass' -- amd-brs-ext selftest ;;
*/zen4)
	concludes "Zen4 on a kernel with its own driver needs no module for perf record -b" 1 \
		'^Branches: +LBRv2, with freeze' '^Module adds: .*perf record -b works without it'
	modprobe amd_brs_ext
	concludes "once loaded, it is told whom that command reaches, and given one for the module" 0 \
		"^Driver: .*kernel's own" 'echo all ' '^Next: +perf record .*-e amd_brs_ext/'
	echo all >/sys/module/amd_brs_ext/parameters/adopt
	concludes "under adopt=all the plain command will do" 0 '^Driver: .*reaches the module' \
		'^Next: +perf record -b ' ;;
esac
