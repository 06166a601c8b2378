// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "partner.h"
#include "report.h"
#include "task.h"
#include "workloads/edges.h"

static void put(const int pipe[2], unsigned long word)
{
	require(write(pipe[1], &word, sizeof(word)) == sizeof(word), "write to the other task");
}

static unsigned long get(const int pipe[2])
{
	unsigned long word;

	require(read(pipe[0], &word, sizeof(word)) == sizeof(word), "read from the other task");
	return word;
}

static void *serve(void *argument)
{
	struct partner *partner = argument;
	unsigned long laps;

	put(partner->replies, gettid());
	while ((laps = get(partner->orders))) {
		run_laps(&workloads[WORKLOAD_B], laps);
		put(partner->replies, 0);
	}
	return NULL;
}

void partner_start(struct partner *partner, enum partner_kind kind)
{
	partner->kind = kind;
	require(!pipe(partner->orders) && !pipe(partner->replies), "make pipes");
	if (kind == PARTNER_THREAD) {
		require(!pthread_create(&partner->thread, NULL, serve, partner), "start a thread");
	} else if (!must_fork()) {
		serve(partner);
		_exit(0);
	}
	partner->tid = get(partner->replies);
}

void partner_turn(struct partner *partner, unsigned long laps)
{
	put(partner->orders, laps);
	get(partner->replies);
}

void partner_stop(struct partner *partner)
{
	put(partner->orders, 0);
	if (partner->kind == PARTNER_THREAD)
		pthread_join(partner->thread, NULL);
	else
		reap(partner->tid);
	for (int end = 0; end < 2; end++) {
		close(partner->orders[end]);
		close(partner->replies[end]);
	}
}
