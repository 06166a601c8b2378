# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The model tells a KVM guest from its host.
# test: 6.1/zen4
# full: 6.12/zen3 6.12/zen4

echo 0 >/proc/sys/kernel/nmi_watchdog
modprobe kvm-amd
trap 'rmmod kvm-amd' EXIT
model_guest
