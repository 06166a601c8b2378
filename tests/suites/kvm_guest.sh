# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A KVM guest inside the emulated machine. KVM is a module, except where built from source.
# full: 5.10/zen3 6.12/zen3 debug/zen3 debug-7.3/zen3 5.10/zen4 7.3/zen4 debug/zen4 debug-7.3/zen4 clang/zen4

kvm_guest
status=$?
[[ ! -e /sys/module/kvm_amd/initstate ]] || rmmod kvm-amd kvm
exit $status
