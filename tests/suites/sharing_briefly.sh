# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Beside the kernel's own branch driver, each order and each scope once.
# test: 6.1/zen4
# full: debug/zen4

sharing briefly
