/* SPDX-License-Identifier: GPL-2.0-only */
/* A sampling event together with its ring buffer. */
#ifndef LIB_RING_H
#define LIB_RING_H

#include <stddef.h>

#include "event.h"
#include "sample.h"

#define PAGE_BYTES	4096UL

struct ring {
	int fd;
	struct perf_event_attr attr;
	struct perf_event_mmap_page *page;
	size_t size;
	struct perf_event_header *record;	/* a copy of the latest */
	unsigned long lost, throttles, malformed;
};

/*
 * Open the event and map @pages of data, a power of two; any user may have 128
 * for each CPU. Returns 0, or -1 with errno set.
 */
int ring_open(struct ring *ring, const struct perf_event_attr *attr, pid_t pid, int cpu,
	      int group, unsigned int pages);

/* The same for the result @fd of the caller's own perf_event_open(). */
int ring_map(struct ring *ring, const struct perf_event_attr *attr, int fd, unsigned int pages);
void ring_close(struct ring *ring);

/* Take the next sample, if there is one. It is valid until the next call. */
bool ring_next(struct ring *ring, struct sample *sample);

#endif
