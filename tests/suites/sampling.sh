# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# True stacks at the rate asked for, from any trigger.
# test: 5.10/zen3 6.1/zen3 6.12/zen3 7.3/zen3 5.10/zen4 6.1/zen4 6.12/zen4
# full: */zen3 */zen4 debug/zen3 debug/zen4 6.12/zen5 clang/zen3 clang/zen4

modprobe amd_brs_ext && sampling
