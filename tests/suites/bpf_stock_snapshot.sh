# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The module leaves bpf_get_branch_snapshot() alone where the kernel serves it.
# full: 6.12/zen4 7.3/zen4

bpf_branches /rig/bin/branches.bpf.o stock_snapshot
