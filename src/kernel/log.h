/* SPDX-License-Identifier: GPL-2.0-only */
/* perf shows users only an error number, so the reason for a refusal goes to the log. */
#ifndef ABX_LOG_H
#define ABX_LOG_H

#include <linux/ctype.h>
#include <linux/printk.h>

/* Log one line, "CAUSE; CURE", as often as the sysctl kernel.printk_ratelimit allows. */
#define abx_explain(fmt, ...)							\
	do {									\
		if (__printk_ratelimit(KBUILD_MODNAME))				\
			pr_notice(KBUILD_MODNAME ": " fmt "\n", ##__VA_ARGS__);	\
	} while (0)

#define abx_refuse(err, fmt, ...) ({ abx_explain(fmt, ##__VA_ARGS__); (err); })

/* A task names itself, and must not be able to forge a line. */
static inline void abx_make_printable(char *text)
{
	for (; *text; text++)
		if (!isascii(*text) || !isprint(*text))
			*text = '?';
}

#endif
