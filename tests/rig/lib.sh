# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What every host-side script of the test machine needs. Source it.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

CACHE=${AMD_BRS_EXT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/amd_brs_ext}
KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
RIG=$TOP/tests/rig
DEBIAN_KERNELS=(5.10 6.1 6.12 7.3)
export TOP CACHE RIG
mkdir -p "$CACHE"

as_root()
{
	if ((EUID)); then sudo "$@"; else "$@"; fi
}

# suite_of KERNEL: the Debian suite that it comes from.
suite_of()
{
	case $1 in
	5.10) echo bullseye ;;
	6.1) echo bookworm ;;
	6.12 | rt | cloud) echo trixie ;;
	7.3) echo trixie-backports ;;
	*) die "Debian has no kernel '$1' here: choose ${DEBIAN_KERNELS[*]}" ;;
	esac
}

# name_kernel VARIABLE: if it holds a folder, call the kernel that is built there "given".
name_kernel()
{
	[[ ${!1} == */* ]] || return 0
	GIVEN_KERNEL=$(realpath -e "${!1}")
	export GIVEN_KERNEL
	printf -v "$1" given
}

# need PACKAGE...: install those that the host lacks.
need()
{
	local installed

	installed=$(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>/dev/null |
		grep -cx installed) || true
	((installed < $#)) || return 0
	say "installing $*"
	(
		flock 9
		as_root apt-get -qq update
		as_root env DEBIAN_FRONTEND=noninteractive \
			apt-get -qq install --no-install-recommends "$@"
	) >&2 9>"$CACHE/apt.lock"
}

# need_gcc: Debian 12 has no package of the compiler that the tests are written for.
need_gcc()
{
	local version

	version=$(cc -dumpversion)
	((${version%%.*} >= 16)) || die "the tests need GCC 16 or later as cc, which is version $version"
}

# digest: a short name for standard input.
digest() { sha256sum | cut -c1-12; }

# contents PATH...: a line that identifies each file there, for a digest.
contents() { find "$@" -type f | LC_ALL=C sort | xargs -rd '\n' sha256sum; }

# release TREE [PREFIX]: the newest kernel in TREE/boot that starts with PREFIX.
release()
{
	find "$1/boot" -name "vmlinuz-${2-}*" -printf '%f\n' | sort -V | tail -n1 |
		cut -d- -f2- | grep . || die "$1 has no kernel ${2-}"
}

# cached NAME COMMAND...: print $CACHE/NAME, after COMMAND has filled it once.
# COMMAND gets the empty folder as its last argument. Put a digest of the
# inputs in NAME. Safe to call from several processes at once.
cached()
{
	local name=$1 dir=$CACHE/$1 began=$SECONDS job

	shift
	if [[ ! -e $dir.done ]]; then
		mkdir -p "${dir%/*}"
		exec 8>"$dir.lock"
		flock 8
	fi
	if [[ ! -e $dir.done ]]; then
		say "building $name (log: $dir.log)"
		rm -rf "$dir"
		mkdir "$dir"
		(set -e; "$@" "$dir"; touch "$dir.done") >"$dir.log" 2>&1 8>&- &
		job=$!
		until timeout 20 tail -s 0.1 --pid=$job -f /dev/null; do
			say "  $name, $((SECONDS - began)) s: $(tail -n1 "$dir.log" | cut -c1-70)"
		done
		if [[ ! -e $dir.done ]]; then
			tail -n 40 "$dir.log" >&2
			die "could not build $name"
		fi
	fi
	exec 8>&-
	printf '%s\n' "$dir"
}

# mirror LABEL: where this machine's apt gets "Debian" or "Debian-Security".
mirror()
{
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sort -u | grep -m1 . ||
		die "apt knows no $1 archive: add one and run apt-get update"
}

# sources TYPE SUITE...: apt lines of TYPE (deb or deb-src) for these suites.
sources()
{
	local type=$1 suite label uri

	shift
	for suite; do
		label=Debian
		[[ $suite != *-security ]] || label=Debian-Security
		uri=$(mirror $label)
		echo "$type [signed-by=$KEYRING] $uri $suite main"
	done
}

# fetch SUITES download|source PACKAGE...: into the current folder, without
# touching the host's own apt state.
fetch()
{
	local suites state type=deb options

	read -ra suites <<<"$1"
	shift
	[[ $1 != source ]] || type=deb-src
	state=$(mktemp -d)
	mkdir -p "$state/lists/partial"
	sources $type "${suites[@]}" >"$state/sources.list"
	options=(-qq "-oDir::Etc::SourceList=$state/sources.list" -oDir::Etc::SourceParts=-
		"-oDir::State::Lists=$state/lists" -oDir::State::status=/dev/null
		"-oDir::Cache=$state" -oAPT::Sandbox::User=root)
	apt-get "${options[@]}" update
	apt-get "${options[@]}" "$@"
	rm -rf "$state"
}
