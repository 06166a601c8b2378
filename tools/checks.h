/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each check samples code whose every branch is known, on the CPU that the caller has
 * been moved to, and gives a verdict on one thing that the module assumes of the CPU.
 */
#ifndef CHECKS_H
#define CHECKS_H

#include "machine.h"

#define REASON_SIZE	200

/* They are ordered from the least news to the worst. */
enum verdict { ABSENT, PASS, FALLBACK, UNTESTED, FAIL };

struct check {
	const char *name;	/* For JSON. */
	const char *label;
	enum verdict (*run)(const struct machine *m);
};

/* The last one has no name. */
extern const struct check checks[];

const char *latest_reason(void);

#endif
