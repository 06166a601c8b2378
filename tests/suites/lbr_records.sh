# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Fused, false and mispredicted LBR entries, and several samplers at once.
# test: 5.10/zen4 6.1/zen4 6.12/zen4 7.3/zen4
# full: debug/zen4 6.12/zen5

modprobe amd_brs_ext && lbr_records
