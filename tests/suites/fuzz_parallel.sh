# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The fuzzer, with CPUs that really run at once.
# full: 5.10/zen4 6.12/zen3 debug/zen4
# boot: --threads

modprobe amd_brs_ext && fuzz 101 8
