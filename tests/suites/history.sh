# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# keep_history saves and restores a task's LBR records.
# test: 5.10/zen4 6.1/zen4 6.12/zen4
# full: 7.3/zen4 debug/zen4 clang/zen4

modprobe amd_brs_ext && keep_history
