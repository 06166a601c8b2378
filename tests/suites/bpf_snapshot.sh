# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# bpf_get_branch_snapshot() on a kernel that has the helper and no AMD code behind it.
# test: 6.1/zen4
# full: 6.1/zen5

bpf_branches /rig/bin/branches.bpf.o snapshot
