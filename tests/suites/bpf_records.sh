# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# bpf_read_branch_records() in a program attached to our sampler.
# test: 6.1/zen3 6.1/zen4
# full: */zen3 */zen4

modprobe amd_brs_ext && bpf_branches /rig/bin/branches.bpf.o read_records
