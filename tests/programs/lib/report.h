/* SPDX-License-Identifier: GPL-2.0-only */
/* The "ok" and "not ok" lines of a test program. */
#ifndef LIB_REPORT_H
#define LIB_REPORT_H

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(n)		__attribute__((format(printf, n, (n) + 1)))

/* Report one check. Returns @passed. */
bool check(bool passed, const char *what, ...) PRINTF_LIKE(2);

/* Commentary. */
void note(const char *format, ...) PRINTF_LIKE(1);

/* For set-up that must work: unless @done, report a failed check with errno and exit. */
void require(bool done, const char *what, ...) PRINTF_LIKE(2);

/* Whether @value is within @percent of @expected. */
bool near(double value, double expected, double percent);

#endif
