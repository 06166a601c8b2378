# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A normal user sees nothing of the kernel or a neighbour in a million branch records.
# full: 6.1/zen3 6.12/zen4

modprobe amd_brs_ext && leaks branches 1000000 61
