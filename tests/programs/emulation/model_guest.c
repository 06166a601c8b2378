// SPDX-License-Identifier: GPL-2.0-only
/* The model while KVM runs a guest on it. */
#include <fcntl.h>
#include <linux/kvm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/bare.h"

#define ROUNDS		60000
#define CODE_AT		0x1000

#define GUEST_ONLY	BIT(40)
#define HOST_ONLY	BIT(41)
#define LBR_ENABLE	BIT(6)
#define INDIRECT_JUMPS	(0x1fc & ~BIT(6))

static int vcpu;

static void create_guest(void)
{
	static const unsigned char code[] = {
		0xff, 0xe3,	/* jmp *%bx, to the next instruction */
		0xe2, 0xfc,	/* loop back */
		0xf4,		/* hlt */
	};
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region memory = {
		.guest_phys_addr = CODE_AT, .memory_size = 4096, .userspace_addr = (uint64_t)page,
	};
	int vm = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0);
	struct kvm_sregs segments;

	require(vm >= 0 && !ioctl(vm, KVM_SET_USER_MEMORY_REGION, &memory), "create a guest");
	memcpy(page, code, sizeof(code));
	vcpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	require(!ioctl(vcpu, KVM_GET_SREGS, &segments), "create its CPU");
	segments.cs.base = 0;
	segments.cs.selector = 0;
	require(!ioctl(vcpu, KVM_SET_SREGS, &segments), "set its code segment");
}

static void run_guest(void)
{
	struct kvm_regs regs = { .rip = CODE_AT, .rbx = CODE_AT + 2, .rcx = ROUNDS, .rflags = 2 };

	require(!ioctl(vcpu, KVM_SET_REGS, &regs) && !ioctl(vcpu, KVM_RUN, 0), "run the guest");
}

static void check_counters(void)
{
	uint64_t everywhere = COUNT_USER | COUNT_KERNEL | EVENT_INSTRUCTIONS;
	uint64_t tallied = TALLY(guest_insns);

	bare_count(0, everywhere | GUEST_ONLY, 0);
	bare_count(1, everywhere | HOST_ONLY, 0);
	bare_count(2, everywhere, 0);
	run_guest();
	for (int i = 2; i >= 0; i--)
		put(SELECT(i), 0);
	check(get(COUNTER(0)) == 2 * ROUNDS, "a guest-only counter has exactly the guest's work");
	check(get(COUNTER(1)) && get(COUNTER(1)) + ROUNDS < get(COUNTER(2)),
	      "a host-only counter lacks it");
	check(TALLY(guest_insns) - tallied == 2 * ROUNDS, "the tally agrees");
}

static bool guest_is_recorded(void)
{
	bool found = false;

	for (int i = 0; i < 16; i++)
		put(FROM(i), 0);
	put(LBR_SELECT, INDIRECT_JUMPS);
	put(DEBUG_EXTN, LBR_ENABLE);
	run_guest();
	put(DEBUG_EXTN, 0);
	for (int i = 0; i < 16; i++)
		found |= get(FROM(i)) % BIT(57) == CODE_AT;
	return found;
}

static void check_lbr(void)
{
	check(guest_is_recorded(), "the host's LBR records the guest's branches");
	SET(lbr_guest, 3);
	check(!guest_is_recorded(), "not with lbr_guest=3");
	SET(lbr_guest, 1);
	put(LBR_SELECT, INDIRECT_JUMPS);
	run_guest();
	check(!get(LBR_SELECT) && get(FROM(0)) % BIT(57) == CODE_AT,
	      "with lbr_guest=1 the guest leaves its stack and Select behind");
	SET(lbr_guest, 2);
	run_guest();
	check(!get(TO(0)), "with lbr_guest=2 it leaves the stack empty");
}

int main(void)
{
	bare_open();
	create_guest();
	check_counters();
	if (cpu_has_lbr())
		check_lbr();
	return 0;
}
