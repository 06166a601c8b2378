# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What install and uninstall share. Source it.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

PREFIX=${PREFIX:-/usr/local}
shopt -s nullglob
umask 022

(($# == 0)) || usage
((EUID == 0)) || die "this needs root: sudo make ${0##*/}"
[[ $PREFIX == /* ]] || die "PREFIX must be an absolute path, not '$PREFIX'"
[[ ! ${DESTDIR-} ]] || die "DKMS cannot work in a DESTDIR; for a package, see make deb and make rpm"
if dpkg-query -L "$PACKAGE-dkms" 2>/dev/null | grep -x "/usr/src/$PACKAGE-.*/dkms.conf" >/dev/null; then
	die "the package $PACKAGE-dkms owns this module: apt remove $PACKAGE-dkms"
fi
if rpm -q "$PACKAGE-dkms" &>/dev/null; then
	die "the package $PACKAGE-dkms owns this module: dnf remove $PACKAGE-dkms"
fi

# versions: those that DKMS knows or that have sources in /usr/src.
versions()
{
	local path

	for path in "/var/lib/dkms/$PACKAGE"/[0-9]* "/usr/src/$PACKAGE"-[0-9]*/dkms.conf; do
		path=${path%/dkms.conf} path=${path##*/}
		echo "${path#"$PACKAGE"-}"
	done | sort -u
}

# remove VERSION: from every kernel, and its sources.
remove()
{
	if [[ -e /var/lib/dkms/$PACKAGE/$1/source ]]; then
		dkms remove -m "$PACKAGE" -v "$1" --all
	fi
	rm -rf "/var/lib/dkms/$PACKAGE/$1" "/usr/src/$PACKAGE-$1"
}
