# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The memory of keep_history is bounded and freed.
# full: */zen4
# boot: --skip-idle

modprobe amd_brs_ext && history_memory
