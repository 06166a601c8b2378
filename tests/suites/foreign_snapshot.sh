# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Someone else's BPF snapshots. On 6.1 the module serves them, and later the kernel.
# full: 6.1/zen4 6.12/zen4 7.3/zen4

foreign_snapshot
