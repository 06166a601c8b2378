# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Counting through our PMU, its tallies, and sharing the counters.
# test: 6.1/zen3 5.10/zen4 6.12/zen3
# full: */zen3 */zen4 debug/zen3 debug/zen4

modprobe amd_brs_ext && counting
