# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The commands that the manual shows work, and it lists every message, event and option.
# A block marked "sh CPU" needs at least that CPU. Those marked "sh host", and the
# pages on installing and on recipes, are run by scenarios.
# test: 6.1/zen3
# full: */zen3 */zen4 6.12/zen5 7.3/zen6

# shellcheck source=tests/suites/perf.bash
. /work/tests/suites/perf.bash

pages=(/work/README.md /work/docs/{branches,crashes,ibs,snapshots,troubleshooting}.md)

# commands PAGE
commands()
{
	awk -v cpu="$CPU" '/^```/ { runs = $1 == "```sh" && $2 != "host" && $2 <= cpu; next }
		runs && $0 != "sudo make install"' "$1"
}

# as_documented COMMAND: as root if it says sudo, else as a normal user.
as_documented()
{
	local as=(as_user)

	[[ $1 != *sudo* ]] || as=()
	"${as[@]}" bash -o pipefail -c "${1//sudo /}" >output 2>&1 || { sed 's/^/#   /' output; false; }
}

messages() { cat /work/src/{.,*}/*.c | tr -d '\n' | grep -oP 'abx_(refuse|explain)\([^"]*"\K[^"]*'; }

# shellcheck disable=SC2016 # Markdown's quotes
explained() { grep -oP '^\| \K`[^|]*' /work/docs/troubleshooting.md | grep -oP '`\K[^`]{3,}(?=`)'; }

# none COMMAND...: it prints nothing.
none() { ! "$@" | sed 's/^/#   /' | grep .; }

unexplained() { messages | grep -vFf <(explained); }
outdated() { explained | while read -r text; do grep -qF "$text" logged || echo "$text"; done; }

undocumented()
{
	local file

	for file in "$pmu"/{events,format,caps}/* /sys/module/amd_brs_ext/parameters/*; do
		grep -qE "\`${file##*/}[\`=]" "${pages[@]}" || echo "$file"
	done
}

printf '#!/bin/sh\nexec known_edges run a 30000\n' >program
chmod 755 program
chmod 777 .
for page in "${pages[@]}"; do
	mapfile -t lines < <(commands "$page")
	for line in "${lines[@]}"; do
		[[ $line == *"perf "@(report|script)* ]] || rm -f perf.data
		check "${page##*/}: $line" as_documented "$line"
	done
done

messages >logged
check "the module has messages" test -s logged
check "the manual explains every message" none unexplained
check "and none that the module lacks" none outdated
check "the manual names every event, term, capability and parameter" none undocumented
