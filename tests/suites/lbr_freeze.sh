# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Freezing and thawing LBR.
# test: 5.10/zen4 6.1/zen4 6.12/zen4
# full: 7.3/zen4 debug/zen4 5.10/zen4:no_freeze 6.12/zen4:no_freeze

modprobe amd_brs_ext && lbr_freeze
