# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2191 # the lists hold NAME=VALUE
# Under each switch of the model, either a recording is whole and true or selftest fails.
# full: 6.1/zen3 6.12/zen4

# shellcheck source=tests/suites/cli.bash
. /work/tests/suites/cli.bash

cd "$TMPDIR" || exit
expect_undefined
flaws=(skid=200 lose_branch=50 ibs_late=3 ibs_rip_invalid=5 ibs_fetch_block=1 ibs_stalls=1
	ibs_silent=1 ibs_lost_nmi=20)
if [[ $CPU == zen3 ]]; then
	flaws+=(brs_{counter0_only,any_counter,without_int,stays_enabled,restarts}=1
		brs_{holds_all,halt_releases}=1 brs_{disturbed,junk}={1,2} erratum_1197=5)
else
	flaws+=(lbr_{no_shift,live_writes_lost,far_ungated}=1 {lbr_spec,wrong_path,erratum_1452}=7
		{freeze_broken,reserved_status}=1 stale_overflow={1,2})
fi

samples() { perf script -i "$1" -F ip | wc -l; }

# The workload takes 459 periods. IBS runs beside it, so that its NMIs fall into captures.
is_whole()
{
	rm -f perf.data ibs.data
	"${record[@]}" -o ibs.data -e amd_brs_ext/ibs_op_cycles/ -c 40000 -- \
		"${record[@]}" -e amd_brs_ext//u -c 10007 -j any,u,k -- known_edges run a 200000 &&
		known_edges judge a perf.data && known_edges full perf.data &&
		between 440 "$(samples perf.data)" 480 && (($(samples ibs.data) >= 200))
}

survives_or_shows()
{
	modprobe amd_brs_ext || return
	amd-brs-ext selftest >verdicts
	case $? in
	0) is_whole ;;
	4) grep FAIL verdicts | sed 's/^/# /' ;;
	*) false ;;
	esac
}

check "without a flaw the recording is whole" loaded is_whole
for flaw in "${flaws[@]}"; do
	rmmod amd_brs_ext
	check "$flaw" with_switch "${flaw%=*}" "${flaw#*=}" survives_or_shows
done
