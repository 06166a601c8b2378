# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A normal user sees nothing of the kernel or a neighbour in a million IBS samples.
# full: 6.12/zen4

modprobe amd_brs_ext && leaks ibs 1000000 0x610
