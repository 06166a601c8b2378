# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Per task, inherited, per cgroup and system-wide, with no record of another task.
# test: 5.10/zen3 6.1/zen3 6.12/zen3 5.10/zen4 6.1/zen4 6.12/zen4
# full: */zen3 */zen4 debug/zen3 debug/zen4 clang/zen3 clang/zen4

modprobe amd_brs_ext && scopes
