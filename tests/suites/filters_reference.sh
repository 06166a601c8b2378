# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The kernel's own LBR driver, with no module, passes the checks of our filters.
# test: 6.12/zen4
# full: 6.1/zen4 7.3/zen4

filters cpu 64 || exit

# That driver takes a one-byte dec for a REX prefix, and leaves a fused pair's from on it.
model set fusion 0
filters cpu 32
