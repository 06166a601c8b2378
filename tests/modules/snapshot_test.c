// SPDX-License-Identifier: GPL-2.0-only
/*
 * A client of <amd_brs_ext/snapshot.h>. On request it runs known branches, takes a
 * snapshot on the caller's CPU and hands back what it saw. The caller judges.
 */
#include <linux/delay.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include <asm/apic.h>
#include <asm/msr.h>
#include <asm/nmi.h>

#include <amd_brs_ext/snapshot.h>

#include "snapshot_test.h"

#define TEST_MSR_SELECT		0xc000010e
#define TEST_MSR_EXTN_CTL	0xc000010f
#define TEST_MSR_STACK		0xc0010300
#define TEST_STACK_REGISTERS	32
#define TEST_LBR_ENABLE		BIT(6)

static DEFINE_PER_CPU(struct snapshot_test *, pending);

#define climb(rungs) ({							\
	u64 end;							\
									\
	asm volatile(".rept %c1; jmp .+2; .endr; 1: lea 1b(%%rip), %0"	\
		     : "=r" (end) : "i" (rungs) : "memory");		\
	end;								\
})

/* The kernel's wrappers may branch or call. */
static __always_inline void put_register(u32 msr, u32 value)
{
	asm volatile("wrmsr" : : "c" (msr), "a" (value), "d" (0) : "memory");
}

static u64 get_register(u32 msr)
{
	u32 low, high;

	return rdmsr_safe(msr, &low, &high) ? 0 : (u64)high << 32 | low;
}

static void get_state(struct lbr_state *state)
{
	state->debug_ctl = get_register(MSR_IA32_DEBUGCTLMSR);
	state->extn_ctl = get_register(TEST_MSR_EXTN_CTL);
	state->select = get_register(TEST_MSR_SELECT);
}

/* The suite disassembles this function. */
static noinline notrace __no_sanitize_address
unsigned int after_long_ladder(struct perf_branch_entry *entries, unsigned int max, u64 *end)
{
	*end = climb(LONG_LADDER);
	return amd_brs_ext_snapshot(entries, max);
}

static noinline notrace __no_sanitize_address
unsigned int after_short_ladder(struct perf_branch_entry *entries, unsigned int max, u64 *end)
{
	put_register(TEST_MSR_EXTN_CTL, TEST_LBR_ENABLE);
	*end = climb(SHORT_LADDER);
	return amd_brs_ext_snapshot(entries, max);
}

static void take(struct snapshot_test *test)
{
	u64 found = get_register(TEST_MSR_EXTN_CTL);
	int i;

	test->in_nmi = !!in_nmi();
	if (test->setup == STOPPED)
		put_register(TEST_MSR_EXTN_CTL, found & ~TEST_LBR_ENABLE);
	get_state(&test->before);

	if (test->setup == EMPTIED && found & TEST_LBR_ENABLE) {
		put_register(TEST_MSR_EXTN_CTL, 0);
		for (i = 0; i < TEST_STACK_REGISTERS; i++)
			put_register(TEST_MSR_STACK + i, 0);
		test->count = after_short_ladder(test->entries, test->max, &test->ladder_end);
	} else {
		test->count = after_long_ladder(test->entries, test->max, &test->ladder_end);
	}

	get_state(&test->after);
	if (test->setup == STOPPED)
		put_register(TEST_MSR_EXTN_CTL, found);
}

static bool take_pending(enum snapshot_context context)
{
	struct snapshot_test *test = this_cpu_read(pending);

	if (!test || test->context != context)
		return false;
	take(test);
	this_cpu_write(pending, NULL);
	return true;
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	return take_pending(FROM_NMI) ? NMI_HANDLED : NMI_DONE;
}

static void on_pmi(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	take_pending(FROM_PMI);
}

static int take_in_context(struct snapshot_test *test)
{
	unsigned long flags;
	int microseconds = USEC_PER_SEC;

	local_irq_save(flags);
	this_cpu_write(pending, test);
	if (test->context == FROM_NMI)
		apic->send_IPI(smp_processor_id(), NMI_VECTOR);
	take_pending(FROM_TASK);
	while (this_cpu_read(pending) && microseconds--)
		udelay(1);
	test = this_cpu_xchg(pending, NULL);
	local_irq_restore(flags);
	return test ? -ETIMEDOUT : 0;
}

static int run(struct snapshot_test *test)
{
	struct perf_event_attr cycles = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(cycles),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = 200000,
	};
	struct perf_event *counter;
	int error;

	if (test->max > ARRAY_SIZE(test->entries))
		return -EINVAL;
	if (test->context != FROM_PMI)
		return take_in_context(test);

	counter = perf_event_create_kernel_counter(&cycles, -1, current, on_pmi, NULL);
	if (IS_ERR(counter))
		return PTR_ERR(counter);
	error = take_in_context(test);
	perf_event_release_kernel(counter);
	return error;
}

static long on_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	void __user *user = (void __user *)argument;
	struct snapshot_test *test;
	int error;

	if (command != SNAPSHOT_TEST_RUN)
		return -ENOTTY;
	test = memdup_user(user, sizeof(*test));
	if (IS_ERR(test))
		return PTR_ERR(test);
	error = run(test);
	if (!error && copy_to_user(user, test, sizeof(*test)))
		error = -EFAULT;
	kfree(test);
	return error;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = on_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &operations,
};

static int __init snapshot_test_init(void)
{
	int error = register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);

	if (error)
		return error;
	error = misc_register(&device);
	if (error)
		unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return error;
}
module_init(snapshot_test_init);

static void __exit snapshot_test_exit(void)
{
	misc_deregister(&device);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
module_exit(snapshot_test_exit);

MODULE_DESCRIPTION("Test client of amd_brs_ext_snapshot()");
MODULE_LICENSE("GPL");
