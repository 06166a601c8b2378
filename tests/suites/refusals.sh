# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Refusals have the right errno and one log line.
# test: 6.1/zen3 7.3/zen3 5.10/zen4
# full: */zen3 */zen4 debug/zen3 debug/zen4

modprobe amd_brs_ext && refusals
