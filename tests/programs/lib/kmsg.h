/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's lines in the kernel log. */
#ifndef LIB_KMSG_H
#define LIB_KMSG_H

/* Skip all that was logged so far. The first call needs root; children share the position. */
void kmsg_mark(void);

/* How many "amd_brs_ext:" lines are new since the last call of either function. */
int kmsg_new_lines(void);

/* The same without the lines that come some time after their cause. */
int kmsg_new_answers(void);

/* The last line counted, without that prefix. */
const char *kmsg_last_line(void);

/*
 * Whether a call made since kmsg_mark() returned @result < 0 with errno @error,
 * and logged one line, "CAUSE; CURE", that contains @word in any case.
 */
bool was_refused(int result, int error, const char *word);

#endif
