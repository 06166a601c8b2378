# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Faults that other drivers for this hardware have had.
# test: 6.1/zen3 6.12/zen4
# full: */zen3 */zen4

modprobe amd_brs_ext || exit
case $KERNEL in
# These take the register dump from the sample's own IP, whatever the driver gives them.
5.10 | 6.1 | debug) pitfalls ;;
*) pitfalls dumps ;;
esac
