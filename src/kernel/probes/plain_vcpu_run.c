// SPDX-License-Identifier: GPL-2.0-only
/*
 * Is a vCPU entered with no further argument? The kvm_entry tracepoint, whose
 * header is private, gained its second one together with this callback (6.9).
 */
#include <linux/kvm_host.h>

void probe(struct kvm_x86_ops *ops, struct kvm_vcpu *vcpu)
{
	ops->vcpu_run(vcpu);
}
