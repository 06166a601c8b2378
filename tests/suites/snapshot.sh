# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# <amd_brs_ext/snapshot.h>, as another module uses it.
# test: 5.10/zen4 6.1/zen4 6.1/zen3
# full: */zen3 */zen4 6.12/zen5 6.1/zen4:no_freeze debug/zen4 debug-7.3/zen4 clang/zen4

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

# The instructions from the test's last jump to the first register write.
lead_in()
{
	objdump --no-show-raw-insn --disassemble=after_long_ladder "$(modinfo -n snapshot_test)" |
		awk -F'\t' 'NF > 1 && (rungs >= 20) { print $2; if ($2 ~ /^wrmsr/) exit }
			    $2 ~ /^jmp/ { rungs++ }'
}

code=$(lead_in)
check "the inlined code writes the register that stops LBR" \
	prints '0xc000010f,.* wrmsr' echo "${code//$'\n'/ }"
check "no branch or call comes before that" \
	fails grep -E '(^| )(j[a-z]+|call|ret|loop|int|ud2)' <<<"$code"

modprobe amd_brs_ext && modprobe snapshot_test && snapshot
