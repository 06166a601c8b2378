# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The part of "lifecycle" that crosses CPUs, with CPUs that really run at once.
# full: 6.12/zen3 6.1/zen4
# boot: --threads

# shellcheck source=tests/suites/recording.bash
. /work/tests/suites/recording.bash

among_nmis lifecycle hotplug ioctls kills
