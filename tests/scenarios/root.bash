# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scenarios that install. They compile in a throw-away root on the host,
# where it is quick, and boot that root only to load the module and record.

# shellcheck source=tests/scenarios/lib.bash
. "$(dirname "${BASH_SOURCE[0]}")/lib.bash"

need rsync
ROOT=$WORK/root

# new_root NAME: make $ROOT a fresh copy of that root, with the kernel $KVER.
# Most drivers are left out, since DKMS has depmod read them all at every step.
new_root()
{
	rm -rf "$ROOT"
	rsync -a --include='kernel/drivers/'{virtio,block,crypto,char} --include=kernel/net/9p \
		--exclude='kernel/'{drivers,net,sound}'/*' "$("$RIG/root" "$1")/" "$ROOT"
	KVER=$(release "$ROOT")
	inside depmod "$KVER"
}

# inside COMMAND...: in $ROOT, where $WORK is /build.
inside() { "$RIG/in-root" --write "$ROOT" "$@"; }

# project TARGET [VAR=VALUE]...: run make on the checkout, in $ROOT.
project() { inside make -s -C /work KVER="$KVER" "$@"; }

# installed FIELD: of the module that modprobe would load under $KVER.
installed() { inside modinfo -k "$KVER" -F "$1" amd_brs_ext; }

# in_guest [BOOT_OPTION]... -- COMMAND...: boot $ROOT's kernel $KVER.
in_guest() { "$RIG/boot" --root "$ROOT" -k "$KVER" "$@"; }

# records [COMMAND]: in a guest, modprobe makes "perf record -b" work, and then
# the shell command COMMAND succeeds.
records() { in_guest -- bash -c "/work/tests/rig/guest/record && ${1:-true}"; }

# traces: whatever in $ROOT has our name, and each mention in a module index.
traces()
{
	find "$ROOT" -iname '*amd[-_]brs[-_]ext*'
	grep -l amd_brs_ext "$ROOT"/lib/modules/*/modules.* || true
}
