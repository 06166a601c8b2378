/* SPDX-License-Identifier: GPL-2.0-only */
/* Register frames for a sample. Call these from NMI, or with interrupts off. */
#ifndef ABX_FRAMES_H
#define ABX_FRAMES_H

#include <linux/ptrace.h>

struct pt_regs *abx_user_frame(const struct pt_regs *regs);
struct pt_regs *abx_blank_frame(u64 ip);

#endif
