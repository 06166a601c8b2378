# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The search of leaks.sh, through fewer records and on more machines.
# Not under KASAN, where the NMI would outlast its short IBS period.
# test: 6.1/zen3 6.12/zen4
# full: */zen3 */zen4

modprobe amd_brs_ext && leaks branches 10000 && leaks ibs 1500
