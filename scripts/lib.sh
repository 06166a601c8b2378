# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the variables are for those who source it
# What every script needs. Source it.

set -euo pipefail

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
PACKAGE=$(sed -n 's/^PACKAGE_NAME="\(.*\)"$/\1/p' "$TOP/dkms.conf")
VERSION=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"$/\1/p' "$TOP/dkms.conf")
PATH=$PATH:/usr/sbin:/sbin
# A calling make must not steer the builds that are started from here.
unset MAKEFLAGS MAKELEVEL MFLAGS

say() { printf '%s\n' "$*" >&2; }
die() { say "${0##*/}: $*"; exit 1; }

# usage: print the comment at the top of the script, and fail.
usage()
{
	sed -n '/^# Usage:/,/^$/s/^# \?//p' "$0" >&2
	exit 2
}

# module_sources: the files that building the module needs.
module_sources()
{
	(cd "$TOP" && find Kbuild dkms.conf include src -path src/cli -prune -o -type f \
		! -name '.*' ! -name '*.o' ! -name '*.mod' ! -name '*.mod.c' -print | sort)
}
