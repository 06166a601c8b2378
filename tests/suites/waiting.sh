# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A sampler that has to wait. Before Linux 6.2, perf itself would never try it again.
# test: 5.10/zen3
# full: */zen3 */zen4 debug/zen3 debug/zen4

waiting
