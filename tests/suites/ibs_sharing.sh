# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Who gets an IBS unit, and what the others are told.
# test: 5.10/zen4 6.12/zen3
# full: */zen3 */zen4 6.1/zen3-desktop

ibs_sharing
