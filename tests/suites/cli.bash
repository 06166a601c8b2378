# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the suites of the amd-brs-ext command.

# shellcheck source=tests/suites/lib.bash
. /work/tests/suites/lib.bash

# says STATUS PATTERN... -- COMMAND...: it exits with STATUS, and each pattern matches a line.
says()
{
	local expected=$1 patterns=() pattern output status=0

	while shift && [[ $1 != -- ]]; do
		patterns+=("$1")
	done
	output=$("${@:2}" 2>&1) || status=$?
	for pattern in "${patterns[@]}"; do
		grep -Eq -- "$pattern" <<<"$output" || status+=", and no '$pattern'"
	done
	[[ $status == "$expected" ]] && return
	printf '#   %s\n' "status $status" "${output//$'\n'/$'\n#   '}"
	return 1
}

# hiding PATH COMMAND...: run it with an empty file or folder in place of PATH.
hiding()
{
	local empty=/dev/null

	[[ ! -d $1 ]] || empty=$(mktemp -d)
	covering "$1" "$empty" "${@:2}"
}

# covering PATH COVER COMMAND...: run it with COVER in place of PATH.
covering()
{
	local status=0 path

	path=$(realpath "$1")
	mount --bind "$2" "$path" || return 125
	"${@:3}" || status=$?
	umount "$path"
	return $status
}

# holds STATUS EXPRESSION -- COMMAND...: it exits with STATUS and prints JSON, of which the
# Perl expression is true if $j is the value.
holds()
{
	local output status=0

	output=$("${@:4}") || status=$?
	((status == $1)) && perl -MJSON::PP -0777 -ne "\$j = decode_json(\$_); exit !($2)" <<<"$output" &&
		return
	printf '#   %s\n' "status $status" "${output//$'\n'/ }"
	return 1
}

# with_switch NAME VALUE COMMAND...: run it with that switch of the model set.
with_switch()
{
	local status=0

	model set "$1" "$2" || return 125
	"${@:3}" || status=$?
	model reset
	return $status
}

# on_distribution 'ID PARENT' COMMAND...
on_distribution()
{
	local file

	file=$(mktemp)
	printf 'ID=%s\nID_LIKE="%s"\n' "${1% *}" "${1#* }" >"$file"
	covering /etc/os-release "$file" "${@:2}"
}
