# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The model's BRS gives the kernel's own driver the known edges of a program.
# full: brs/zen3

model_brs driver
