// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

/* Flushed at once, so that a child never repeats its parent's lines. */
static void print_line(const char *prefix, const char *format, va_list args)
{
	fputs(prefix, stdout);
	vprintf(format, args);
	putchar('\n');
	fflush(stdout);
}

bool check(bool passed, const char *what, ...)
{
	va_list args;

	va_start(args, what);
	print_line(passed ? "ok - " : "not ok - ", what, args);
	va_end(args);
	return passed;
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("# ", format, args);
	va_end(args);
}

void require(bool done, const char *what, ...)
{
	int error = errno;
	va_list args;

	if (done)
		return;
	va_start(args, what);
	print_line("not ok - ", what, args);
	va_end(args);
	note("%s", strerror(error));
	exit(EXIT_FAILURE);
}

bool near(double value, double expected, double percent)
{
	return __builtin_fabs(value - expected) <= expected * percent / 100;
}
