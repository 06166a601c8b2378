# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Hotplug, fork storms, throttling, ioctls and kill -9, while recording.
# full: 5.10/zen3 7.3/zen3 debug/zen3 5.10/zen4 6.12/zen4 debug/zen4

# shellcheck source=tests/suites/recording.bash
. /work/tests/suites/recording.bash

among_nmis lifecycle
