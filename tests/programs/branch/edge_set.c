// SPDX-License-Identifier: GPL-2.0-only
/*
 * edge_set PMU: print, for each filter, the edges and types that the PMU reports
 * for a loop through compiled code, so that two drivers can be compared.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/filters.h"
#include "lib/report.h"
#include "lib/stacks.h"

#define PERIOD		53
#define BATCHES		3
#define ROUNDS		40
#define MAX_EDGES	1024

struct seen_edge {
	uint64_t from, to;
	unsigned int type, times;
};

static struct seen_edge edges[MAX_EDGES];
static unsigned int nr_edges;

static int compare_numbers(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* The same branches every time, most of them in the C library. */
static void __attribute__((noinline)) work(void)
{
	int numbers[] = { 3, 1, 4, 2 };
	char text[32];

	qsort(numbers, ARRAY_SIZE(numbers), sizeof(*numbers), compare_numbers);
	snprintf(text, sizeof(text), "%d %#x", -numbers[0], numbers[3]);
	if (strtol(text, NULL, 0) != -1)
		abort();
}

static void add_edge(const struct perf_branch_entry *record)
{
	struct seen_edge *edge = edges;

	while (edge < edges + nr_edges &&
	       (edge->from != record->from || edge->to != record->to || edge->type != record->type))
		edge++;
	if (edge == edges + nr_edges) {
		if (nr_edges++ == MAX_EDGES)
			errx(1, "too many edges");
		*edge = (struct seen_edge) { record->from, record->to, record->type, 0 };
	}
	edge->times++;
}

static void print_edges(uint32_t type, const struct named_filter *filter)
{
	struct perf_event_attr attr = branch_attr(type, EVENT_TAKEN_BRANCHES, PERIOD, filter->bits |
		PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_TYPE_SAVE);
	struct sample sample;
	struct ring ring;

	nr_edges = 0;
	must_open_ring(&ring, &attr, 0, -1, -1);
	for (int batch = 0; batch < BATCHES; batch++) {
		event_enable(ring.fd);
		for (int round = 0; round < ROUNDS; round++)
			work();
		event_disable(ring.fd);
		while (ring_next(&ring, &sample))
			for (uint64_t i = 0; i < sample.nr_branches; i++)
				add_edge(&sample.branches[i]);
	}
	ring_close(&ring);

	/* The way into and out of the loop is taken once a batch, and sampled only by luck. */
	for (const struct seen_edge *edge = edges; edge < edges + nr_edges; edge++)
		if (edge->times > 2 * BATCHES)
			printf("%s %#lx %#lx %u\n", filter->name, edge->from, edge->to, edge->type);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: edge_set PMU");
	if (pmu_type(argv[1]) < 0)
		err(1, "%s", argv[1]);
	work();
	for (const struct named_filter *filter = type_filters; filter->name; filter++)
		print_edges(pmu_type(argv[1]), filter);
	return 0;
}
