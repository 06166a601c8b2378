# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Beside the kernel's own branch driver, in every order and scope.
# full: 6.1/zen4 6.12/zen4 7.3/zen4 brs/zen3 debug/zen3

sharing
