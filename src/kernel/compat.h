/* SPDX-License-Identifier: GPL-2.0-only */
/* All that differs between kernels. The HAVE_ names come from probes/. */
#ifndef ABX_COMPAT_H
#define ABX_COMPAT_H

#ifndef CONFIG_X86_64
#error "amd_brs_ext needs a kernel with CONFIG_X86_64"
#endif
#ifndef CONFIG_PERF_EVENTS
#error "amd_brs_ext needs a kernel with CONFIG_PERF_EVENTS"
#endif
#ifndef CONFIG_CPU_SUP_AMD
#error "amd_brs_ext needs a kernel with CONFIG_CPU_SUP_AMD"
#endif
#ifndef CONFIG_KPROBES
#error "amd_brs_ext needs a kernel with CONFIG_KPROBES"
#endif
#ifndef CONFIG_TRACEPOINTS
#error "amd_brs_ext needs a kernel with CONFIG_TRACEPOINTS (CONFIG_FTRACE and any tracer)"
#endif

#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/timer.h>
#include <linux/uaccess.h>
#include <asm/msr.h>

#ifdef CONFIG_TASKS_TRACE_RCU
#include <linux/rcupdate_trace.h>
#else
#define synchronize_rcu_tasks_trace()	do { } while (0)
#endif

#include "probes.h"

#if !defined(HAVE_CONTROL_PASS) || defined(HAVE_CONTROL_FAIL)
#error "the compile probes do not work with this kernel: see generated/control_*.log"
#endif

#ifdef HAVE_PANIC_HEADER
#include <linux/panic_notifier.h>
#endif

#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

/* These accessors are inline and untraced, as the idle path and a running LBR require. */
#ifdef HAVE_WRMSRQ
#define abx_rdmsr(msr)		native_rdmsrq(msr)
#define abx_wrmsr(msr, value)	native_wrmsrq(msr, value)
#define abx_rdmsr_safe		rdmsrq_safe
#else
#define abx_rdmsr(msr)		__rdmsr(msr)
#define abx_wrmsr(msr, value)	native_wrmsrl(msr, value)
#define abx_rdmsr_safe		rdmsrl_safe
#endif

/* Does amd_pmu_v2_handle_irq() run, and clear the overflow bits? */
#ifdef X86_FEATURE_PERFMON_V2
#define abx_kernel_has_perfmon_v2()	boot_cpu_has(X86_FEATURE_PERFMON_V2)
#else
#define abx_kernel_has_perfmon_v2()	false
#endif

/* Does that handler also clear the bit that keeps LBR frozen? */
#ifdef X86_FEATURE_AMD_LBR_V2
#define abx_kernel_thaws_lbr()		abx_kernel_has_perfmon_v2()
#else
#define abx_kernel_thaws_lbr()		false
#endif

/* If this is false, the IBS driver loses the top of a long round's count at every stop. */
#define ABX_KERNEL_READS_LONG_IBS_COUNT	__is_defined(HAVE_IBS_REGISTERS)

#ifndef PERF_PMU_CAP_MEDIATED_VPMU
#define PERF_PMU_CAP_MEDIATED_VPMU	0
#endif

#ifndef HAVE_TIMER_DELETE
#define timer_delete_sync	del_timer_sync
#endif

#ifndef PTR_IF
#define PTR_IF(condition, pointer)	((condition) ? (pointer) : NULL)
#endif

#ifdef task_is_running
#define abx_task_is_running(task)	task_is_running(task)
#else
#define abx_task_is_running(task)	((task)->state == TASK_RUNNING)
#endif

#ifdef CONFIG_BPF_SYSCALL
#define abx_has_bpf(event)	(!!READ_ONCE((event)->prog))
#else
#define abx_has_bpf(event)	((void)(event), false)
#endif

#ifdef HAVE_DEFAULT_WORKQUEUE
#define ABX_UNBOUND_WQ	system_dfl_wq
#else
#define ABX_UNBOUND_WQ	system_unbound_wq
#endif

/* An irq_work that runs with interrupts off on a real-time kernel too. */
#ifdef IRQ_WORK_INIT_HARD
#define ABX_HARD_IRQ_WORK(function)	IRQ_WORK_INIT_HARD(function)
#else
#define ABX_HARD_IRQ_WORK(function)	\
	((struct irq_work) { .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

/* Tracepoint callbacks need the exact type where control flow is checked. */
#ifdef HAVE_SWITCH_PREV_STATE
#define ABX_SWITCH_ARGS(...)	__VA_ARGS__, unsigned int prev_state
#else
#define ABX_SWITCH_ARGS(...)	__VA_ARGS__
#endif

#ifdef HAVE_TRACEPOINT_DEREF
#define abx_module_tracepoint(module, i)	tracepoint_ptr_deref(&(module)->tracepoints_ptrs[i])
#else
#define abx_module_tracepoint(module, i)	((module)->tracepoints_ptrs[i])
#endif

/* On a kernel this old, the accessors for user memory also serve for the kernel's. */
#ifndef __get_kernel_nofault
#define __get_kernel_nofault(value, source, type, fault) \
	unsafe_get_user(*(value), (typeof(type) __user __force *)(source), fault)
#endif

/*
 * Without PMU contexts a task has two contexts, for hardware and software
 * events. The second is never rotated, and names the PMU that created it.
 */
#ifdef HAVE_PMU_CONTEXTS
#define ABX_TASK_CONTEXTS		1
#define ABX_PERF_ROTATES_SOFTWARE	true

static inline struct perf_event_context *abx_task_context(struct task_struct *task, int n)
{
	return rcu_dereference_raw(task->perf_event_ctxp);
}

static inline struct pmu *abx_context_pmu(const struct perf_event *event)
{
	return event->pmu_ctx->pmu;
}

static inline void abx_borrow_disable_count(struct pmu *pmu) { }

static inline void abx_cancel_rotation(struct pmu *pmu, int cpu)
{
#ifdef HAVE_ROTATION_POINTER
	hrtimer_cancel(&(*per_cpu_ptr(pmu->cpu_pmu_context, cpu))->hrtimer);
#else
	hrtimer_cancel(&per_cpu_ptr(pmu->cpu_pmu_context, cpu)->hrtimer);
#endif
}
#else
#define ABX_TASK_CONTEXTS		perf_nr_task_contexts
#define ABX_PERF_ROTATES_SOFTWARE	false

static inline struct perf_event_context *abx_task_context(struct task_struct *task, int n)
{
	return READ_ONCE(task->perf_event_ctxp[n]);
}

static inline struct pmu *abx_context_pmu(const struct perf_event *event)
{
	return event->ctx->pmu;
}

static inline void abx_borrow_disable_count(struct pmu *pmu)
{
	pmu->pmu_disable_count = per_cpu_ptr(pmu->pmu_cpu_context, 0)->ctx.pmu->pmu_disable_count;
}

static inline void abx_cancel_rotation(struct pmu *pmu, int cpu) { }
#endif

/* Tell perf that @field, which takes @size bytes if that varies, is filled. */
static inline void abx_sample_filled(struct perf_sample_data *data, u64 field, u64 size)
{
#ifdef HAVE_SAMPLE_FLAGS
	data->sample_flags |= field;
#endif
#ifdef HAVE_SAMPLE_SIZE
	data->dyn_size += size;
#endif
}

/* Does perf keep register dumps that the driver has filled? */
#define ABX_CAN_FILL_REGS	__is_defined(HAVE_SAMPLE_SIZE)

/* The sample type that makes perf keep a call chain that the driver has filled. */
#ifdef HAVE_CALLCHAIN_EARLY
#define ABX_SAMPLE_OWN_CALLCHAIN	__PERF_SAMPLE_CALLCHAIN_EARLY
#else
#define ABX_SAMPLE_OWN_CALLCHAIN	0
#endif

static inline void abx_sample_set_branches(struct perf_sample_data *data,
					   struct perf_event *event,
					   struct perf_branch_stack *stack)
{
#if defined(HAVE_BRANCH_COUNTERS)
	perf_sample_save_brstack(data, event, stack, NULL);
#elif defined(HAVE_SAMPLE_SIZE)
	perf_sample_save_brstack(data, event, stack);
#else
	data->br_stack = stack;
	abx_sample_filled(data, PERF_SAMPLE_BRANCH_STACK, 0);
#endif
}

#ifdef HAVE_WEIGHT_STRUCT
#define ABX_SAMPLE_WEIGHTS	PERF_SAMPLE_WEIGHT_TYPE
#else
#define ABX_SAMPLE_WEIGHTS	PERF_SAMPLE_WEIGHT
#endif

static inline void abx_sample_set_weights(struct perf_sample_data *data,
					  struct perf_event *event, u32 first, u16 second)
{
#ifdef HAVE_WEIGHT_STRUCT
	data->weight.full = first;
	if (event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		data->weight.var2_w = second;
#else
	data->weight = first;
#endif
	abx_sample_filled(data, ABX_SAMPLE_WEIGHTS, 0);
}

#endif
