# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The model's IBS gives the kernel's own driver true samples.
# test: 6.1/zen3 6.1/zen4
# full: */zen3 7.3/zen5

model_ibs
