# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What scenarios share. Each runs in a folder of its own, $WORK.

# shellcheck source=tests/rig/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../rig/lib.sh"
# shellcheck source=tests/suites/lib.bash
. "$TOP/tests/suites/lib.bash"

mkdir -p "$CACHE/tmp"
WORK=$(mktemp -d "$CACHE/tmp/scenario.XXXXXX")
trap 'chmod -R u+w "$WORK"; rm -rf "$WORK"' EXIT
cd "$WORK" || exit

# refused PATTERN COMMAND...: it fails, with a message that matches.
refused() { prints "$1" fails "${@:2}"; }

# copy_checkout FOLDER: enough of it to run the rig there.
copy_checkout() { cp -a "$TOP"/{Kbuild,Makefile,dkms.conf,include,scripts,src,tests,tools} "$1"; }
