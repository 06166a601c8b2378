# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The kernel's own IBS driver under the load that "ibs" puts on ours.
# test: 5.10/zen3 7.3/zen3
# full: */zen3 */zen4

ibs_periods stock
