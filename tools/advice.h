/* SPDX-License-Identifier: GPL-2.0-only */
/* What follows from the machine's facts: who serves a request, and what to type next. */
#ifndef ADVICE_H
#define ADVICE_H

#include "report.h"

enum driver { DRIVER_NONE, DRIVER_KERNEL, DRIVER_MODULE };

/* These are commands. The last two are NULL where they do not apply. */
struct advice {
	const char *next;
	const char *chains;	/* The same with call chains, where a plain -g is denied. */
	const char *bolt;	/* How to feed BOLT without branch hardware. */
	enum exit_status status;
};

bool can_sample_branches(const struct machine *m);
bool improves_ibs(const struct machine *m);

/* Return: the driver that a plain perf record -b reaches. */
enum driver plain_driver(const struct machine *m);
bool adopt_all_helps(const struct machine *m);

struct advice advise(const struct machine *m);

#endif
