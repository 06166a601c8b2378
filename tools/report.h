/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands print in common, and how they exit. */
#ifndef REPORT_H
#define REPORT_H

#include "machine.h"

/* Scripts rely on these values; the man page lists them. */
enum exit_status {
	EXIT_OK = 0,
	EXIT_STEP_NEEDED = 1,
	EXIT_USAGE = 2,
	EXIT_ADDS_NOTHING = 3,
	EXIT_CHECK_FAILED = 4,
};

/* Print one line of a report: a label, then a sentence. */
void line(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Say which CPU and kernel this is, in lines or in the first members of a JSON object. */
void identify(const struct machine *m);
void identify_in_json(const struct machine *m);

#endif
