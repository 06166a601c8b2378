# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # tests/run sets logs, verbose and replan
# How tests/run judges a test's output and reports it as KTAP.
#
# tests/plans has lines of "NAME CHECKS MACHINE...". A test must make exactly that
# many checks there, so that one which never ran is a failure. On a machine that is
# not listed it must make as many as it does anywhere with that CPU, or else anywhere.

PLANS=$TOP/tests/plans

# ktap_begin TESTS
ktap_begin()
{
	planned_tests=$1
	printf 'KTAP version 1\n1..%d\n' "$1"
}

# plan_for NAME MACHINE: "exactly N", "at least N", or nothing.
plan_for()
{
	awk -v name="$1" -v machine="$2" '
		function cpu(of) { sub(".*/", "", of); return of }
		function lower(old) { return old == "" || $2 < old ? $2 : old }
		$1 == name {
			anywhere = lower(anywhere)
			for (i = 3; i <= NF; i++) {
				if ($i == machine) exact = $2
				if (cpu($i) == cpu(machine)) alike = lower(alike)
			}
		}
		END {
			if (exact) print "exactly", exact
			else if (anywhere) print "at least", alike ? alike : anywhere
		}' "$PLANS"
}

# check_plan NAME MACHINE CHECKS: print a failed check unless that is as planned.
check_plan()
{
	local plan

	plan=$(plan_for "$1" "$2")
	case $plan in
	"exactly $3") return ;;
	"at least "*) (($3 < ${plan##* })) || return 0 ;;
	esac
	echo "not ok - it makes $3 checks, and tests/plans says ${plan:-nothing}; see tests/run --replan"
}

# subtest TITLE LOG CHECKS: the output as a nested KTAP.
subtest()
{
	printf '  KTAP version 1\n  # Subtest: %s\n  1..%d\n' "$1" "$3"
	awk '/^(not )?ok - / { sub("ok -", "ok " ++n); print "  " $0; next }
		{ sub("^# ?", ""); print "  # " $0 }' "$2"
}

# report NAME MACHINE LOG STATUS SECONDS
report()
{
	local title=$1 log=$3 passed failed checks

	[[ $2 == host ]] || title+=" on $2"
	checks=$(grep -acE '^(not )?ok - ' "$log") || true
	if (($4)); then
		echo "not ok - it runs to its end (status $4)"
	elif ((!checks)); then
		echo "not ok - it checks something"
	elif [[ ! $replan ]]; then
		check_plan "$1" "$2" "$checks"
	fi >>"$log"
	passed=$(grep -ac '^ok - ' "$log") || true
	failed=$(grep -ac '^not ok - ' "$log") || true
	# shellcheck disable=SC2094 # the lock is held
	(
		flock 9
		echo "$1 $2 $passed $failed" >&9
		if [[ $verbose ]]; then
			subtest "$title" "$log" $((passed + failed))
		elif ((failed)); then
			grep -av '^ok - ' "$log" | grep -a -B8 -A3 '^not ok - ' | sed -n '1,60s/^/#   /p'
			echo "#   (all of it: $log)"
		fi
		printf '%s %d %-54s # %4d checks %4d s\n' "$( ((failed)) && echo 'not ok' || echo ok)" \
			"$(wc -l <"$logs/counts")" "$title" $((passed + failed)) "$5"
	) 9>>"$logs/counts"
}

ktap_replan()
{
	{
		awk '{ for (i = 3; i <= NF; i++) print $1, $i, $2, 0 }' "$PLANS"
		sed '\,^[^ ]* given/,d' "$logs/counts"
	} | awk '!$4 { checks[$1 " " $2] = $3 } END { for (test in checks) print test, checks[test] }' |
		LC_ALL=C sort -k1,1 -k3,3n -k2,2 |
		awk '$1 " " $3 != line { line = $1 " " $3; printf "%s%s", (NR > 1 ? "\n" : ""), line }
			{ printf " %s", $2 } END { print "" }' >"$logs/plans"
	cp "$logs/plans" "$PLANS"
}

# ktap_end: the last line counts checks. A test that never reported is a failed one.
ktap_end()
{
	echo "# logs: $logs ($SECONDS s)"
	awk -v planned="$planned_tests" '{ passed += $3; failed += $4 }
		END {
			if (NR < planned) failed += planned - NR
			printf "%d passed, %d failed\n", passed, failed
			exit failed || !passed
		}' "$logs/counts"
}
