// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ring.h"

struct lost_record {
	struct perf_event_header header;
	uint64_t id, lost;
};

int ring_map(struct ring *ring, const struct perf_event_attr *attr, int fd, unsigned int pages)
{
	int error;

	*ring = (struct ring) { .fd = fd, .attr = *attr, .size = pages * PAGE_BYTES };
	if (fd < 0)
		return -1;
	ring->page = mmap(NULL, PAGE_BYTES + ring->size, PROT_READ | PROT_WRITE, MAP_SHARED,
			  ring->fd, 0);
	if (ring->page != MAP_FAILED)
		ring->record = malloc(UINT16_MAX);
	if (ring->record)
		return 0;
	error = errno;
	ring_close(ring);
	errno = error;
	return -1;
}

int ring_open(struct ring *ring, const struct perf_event_attr *attr, pid_t pid, int cpu,
	      int group, unsigned int pages)
{
	return ring_map(ring, attr, event_open(attr, pid, cpu, group), pages);
}

void ring_close(struct ring *ring)
{
	if (ring->page != MAP_FAILED)
		munmap(ring->page, PAGE_BYTES + ring->size);
	close(ring->fd);
	free(ring->record);
}

static bool copy_next_record(struct ring *ring)
{
	const char *data = (const char *)ring->page + PAGE_BYTES;
	uint64_t tail = ring->page->data_tail;
	size_t offset = tail % ring->size, size, first;

	if (tail == __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE))
		return false;
	/* Records are aligned, so a header never wraps. */
	size = ((const struct perf_event_header *)(data + offset))->size;
	first = size < ring->size - offset ? size : ring->size - offset;
	memcpy(ring->record, data + offset, first);
	memcpy((char *)ring->record + first, data, size - first);
	__atomic_store_n(&ring->page->data_tail, tail + size, __ATOMIC_RELEASE);
	return true;
}

bool ring_next(struct ring *ring, struct sample *sample)
{
	while (copy_next_record(ring)) {
		switch (ring->record->type) {
		case PERF_RECORD_SAMPLE:
			if (sample_parse(&ring->attr, ring->record, sample))
				return true;
			ring->malformed++;
			break;
		case PERF_RECORD_LOST:
			ring->lost += ((const struct lost_record *)ring->record)->lost;
			break;
		case PERF_RECORD_THROTTLE:
			ring->throttles++;
			break;
		}
	}
	return false;
}
