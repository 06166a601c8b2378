/* SPDX-License-Identifier: GPL-2.0-only */
/* A second task that takes turns with the caller, and runs WORKLOAD_B in its own. */
#ifndef LIB_PARTNER_H
#define LIB_PARTNER_H

#include <pthread.h>
#include <sys/types.h>

enum partner_kind { PARTNER_THREAD, PARTNER_PROCESS };

struct partner {
	enum partner_kind kind;
	pid_t tid;
	pthread_t thread;
	int orders[2], replies[2];
};

/* The partner shares the caller's affinity and inherits its events. */
void partner_start(struct partner *partner, enum partner_kind kind);

/* Sleep while the partner runs @laps, at least one. */
void partner_turn(struct partner *partner, unsigned long laps);
void partner_stop(struct partner *partner);

#endif
