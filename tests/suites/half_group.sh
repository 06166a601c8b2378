# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A group that fails half way harms no other counter.
# test: 6.12/zen4
# full: */zen3 */zen4

modprobe amd_brs_ext
half_group
