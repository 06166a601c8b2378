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

# lacks WHAT DEBIAN_PACKAGE RPM_PACKAGE
lacks()
{
	if command -v apt-get >/dev/null; then
		die "$1: apt install $2"
	elif command -v dnf >/dev/null; then
		die "$1: dnf install $3"
	fi
	die "$1: install your distribution's counterpart of $2"
}

# module_sources: the files that building the module needs.
module_sources()
{
	(cd "$TOP" && find Kbuild dkms.conf include src -type f \
		! -name '.*' ! -name '*.o' ! -name '*.mod' ! -name '*.mod.c' -print | sort)
}

# copy_module_sources FOLDER: all that DKMS needs and no more, since it copies
# the folder for every build.
copy_module_sources()
{
	install -d -m 755 "$1"
	module_sources | tar -c -C "$TOP" -T - --mode=a+r,go-w | tar -x -C "$1" --no-same-owner
}

# install_tools DESTDIR PREFIX: the command, its manual and the public headers.
install_tools()
{
	local objects status=0

	objects=$(mktemp -d)
	make -s -C "$TOP/tools" O="$objects" DESTDIR="$1" PREFIX="$2" install || status=$?
	rm -r "$objects"
	((status == 0)) || die "could not build amd-brs-ext, which needs a C compiler and libc's headers"
	install -D -m 644 -t "$1$2/include/amd_brs_ext" "$TOP"/include/amd_brs_ext/*.h
}
