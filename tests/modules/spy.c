// SPDX-License-Identifier: GPL-2.0-only
/* Shows what amd_brs_ext does where no program can look. */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/reboot.h>

#if __has_include("linux/panic_notifier.h")
#include <linux/panic_notifier.h>
#endif

/* What the events that were added to the kernel's IBS driver have asked of it. */
static unsigned long ibs_adds, ibs_fields;
module_param(ibs_adds, ulong, 0444);
module_param(ibs_fields, ulong, 0444);

static int on_ibs_add(struct kprobe *probe, struct pt_regs *regs)
{
	ibs_adds++;
	ibs_fields |= ((struct perf_event *)regs->di)->attr.sample_type;
	return 0;
}

static u32 low_half(u32 msr)
{
	u32 low, high;

	asm volatile("rdmsr" : "=a" (low), "=d" (high) : "c" (msr));
	return low;
}

/* Log the LBR registers that the next kernel would find. */
static int at_the_end(struct notifier_block *block, unsigned long action, void *data)
{
	pr_emerg("spy: DebugCtl %#x, DebugExtnCtl %#x, LbrSelect %#x\n", low_half(0x1d9),
		 low_half(0xc000010f), low_half(0xc000010e));
	return NOTIFY_DONE;
}

static bool last_words;
module_param(last_words, bool, 0444);

static struct kprobe ibs_probe = { .symbol_name = "perf_ibs_add", .pre_handler = on_ibs_add };
static struct notifier_block on_reboot = { .notifier_call = at_the_end, .priority = INT_MIN };
static struct notifier_block on_panic = { .notifier_call = at_the_end, .priority = INT_MIN };

static int __init spy_init(void)
{
	if (!last_words)
		return register_kprobe(&ibs_probe);
	/* The machine is about to stop, so these are never removed. */
	__module_get(THIS_MODULE);
	register_reboot_notifier(&on_reboot);
	return atomic_notifier_chain_register(&panic_notifier_list, &on_panic);
}

static void __exit spy_exit(void)
{
	unregister_kprobe(&ibs_probe);
}

module_init(spy_init);
module_exit(spy_exit);

MODULE_DESCRIPTION("Watch amd_brs_ext from inside the kernel");
MODULE_LICENSE("GPL");
