# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# amd-brs-ext status, on the way from a bare machine to a first recording.
# test: 5.10/zen3
# full: */zen3 5.10/zen4

# shellcheck source=tests/suites/cli.bash
. /work/tests/suites/cli.bash

cd "$TMPDIR" || exit
status=(amd-brs-ext status)
version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' /work/dkms.conf)
modules=/lib/modules/$(uname -r)

# follows_advice [as_user]: the suggested command gives a profile with branches.
follows_advice()
{
	local next

	rm -f perf.data
	next=$("$@" "${status[@]}" | sed -n 's/^Next: *perf record \(.*\) COMMAND$/\1/p')
	# shellcheck disable=SC2086 # a list of options
	"$@" "${record[@]}" $next known_edges run a 200000 &&
		known_edges judge a perf.data
}

check "--version is that of dkms.conf" equal "$(amd-brs-ext --version)" "amd-brs-ext $version"
check "--help lists the commands and exit statuses" \
	says 0 '^  status' '^  selftest' '^  4 ' -- amd-brs-ext --help
check "the man page is installed" grep -q "^\.TH .*$version" /rig/share/man/man1/amd-brs-ext.1
check "no command is bad usage" says 2 ^Usage: -- amd-brs-ext
check "an unknown command is named" says 2 "unknown command 'statu'" -- amd-brs-ext statu
check "so is an extra argument" says 2 "unexpected argument 'x'" -- "${status[@]}" x

check "no headers: install them" says 1 '^Module: +not installed.*headers' \
	'^Next: +sudo apt install linux-headers-' -- hiding "$modules" "${status[@]}"
mkdir -p bare/build "dkms/amd-brs-ext/$version/source"
touch bare/build/Makefile
for words in 'ubuntu debian:apt install linux-headers-' 'almalinux rhel:dnf install kernel-devel-'; do
	check "so it says on ${words%% *}" says 1 "^Next: +sudo ${words#*:}" -- \
		on_distribution "${words%:*}" hiding "$modules" "${status[@]}"
done
check "no module: install it" says 1 '^Module: +not installed for this kernel$' \
	'^Next: +sudo make install' -- covering "$modules" bare "${status[@]}"
check "no module for this kernel: have DKMS build it" \
	says 1 "^Next: +sudo dkms install amd-brs-ext/$version$" -- \
	covering "$modules" bare covering /var/lib/dkms dkms "${status[@]}"
adds='branch sampling'
! "${record[@]}" -b -e r00c4 -c 20021 -- true 2>/dev/null || adds='frequency mode'
check "not loaded: load it, for the $adds that the kernel refuses" \
	says 1 '^Branches: +(BRS|LBRv2)' '^IBS: +available' "^Module adds: +$adds" \
	'^Next: +sudo modprobe amd_brs_ext$' -- as_user env PATH=/usr/bin:/rig/bin "${status[@]}"

modprobe amd_brs_ext adopt=0 || exit
check "without adoption, name the event" \
	says 0 'adopt is off' '^Next: .*-e amd_brs_ext/' -- "${status[@]}"
rmmod amd_brs_ext && modprobe amd_brs_ext || exit
check "root is ready" says 0 '^Module: +loaded, with (BRS|LBRv2) and IBS$' \
	'^Permissions: +you may record every task' '^Next: +perf record -b ' -- "${status[@]}"
check "a normal user is ready for user mode" \
	says 0 '^Permissions: .*user mode only' -- as_user "${status[@]}"
check "the command suggested to that user works" follows_advice as_user
check "no perf: install it" \
	says 1 '^Next: +sudo apt install linux-perf' -- hiding /usr/bin/perf "${status[@]}"
for words in 'ubuntu debian:apt install linux-tools-' 'rocky rhel:dnf install perf$'; do
	check "so it says on ${words%% *}" says 1 "^Next: +sudo ${words#*:}" -- \
		on_distribution "${words%:*}" hiding /usr/bin/perf "${status[@]}"
done

if [[ $KERNEL == 5.10 ]]; then
	check "perf 5.10's script bug is explained" says 0 'perf script can crash' -- "${status[@]}"
else
	check "a newer perf gets no warning" fails grep 'perf script' < <("${status[@]}")
fi

echo 1 >/proc/sys/kernel/perf_event_paranoid
check "at paranoid 1 a user has kernel mode" \
	says 0 '^Permissions: .*kernel mode included' -- as_user "${status[@]}"
echo 3 >/proc/sys/kernel/perf_event_paranoid
# Only Debian and Ubuntu give a meaning to values above 2.
if as_user perf stat -e instructions:u -- true 2>/dev/null; then
	check "where paranoid 3 forbids nothing more, a user is ready" \
		says 0 '^Permissions: .*user mode only' -- as_user "${status[@]}"
else
	check "at Debian's default a user is told the sysctl" says 1 '^Permissions: +you may not' \
		'^Next: +sudo sysctl kernel.perf_event_paranoid=2$' -- as_user "${status[@]}"
fi
