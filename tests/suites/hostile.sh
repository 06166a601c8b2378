# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every open question about the hardware, answered each way.
# full: 5.10/zen3 6.12/zen3 5.10/zen4 6.12/zen4

# shellcheck source=tests/suites/recording.bash
. /work/tests/suites/recording.bash

among_nmis hostile
