// SPDX-License-Identifier: GPL-2.0-only
/* A workload with known edges for the perf tool to record, and the judge of the result. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/report.h"
#include "lib/stacks.h"

struct file_section {
	uint64_t offset, size;
};

struct file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct file_section attrs, data;
};

[[noreturn]] static void bad_arguments(void)
{
	errx(2, "usage: known_edges run COPY LAPS | judge COPY PERF_DATA | full PERF_DATA\n"
		"COPY is a, b, c or syscall");
}

static const struct workload *find_copy(const char *name)
{
	static const char *const names[NR_WORKLOADS] = { "a", "b", "c", "syscall" };

	for (int i = 0; i < NR_WORKLOADS; i++)
		if (!strcmp(name, names[i]))
			return &workloads[i];
	bad_arguments();
}

static const struct file_header *map_perf_data(const char *path)
{
	const struct file_header *header;
	int fd = open(path, O_RDONLY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		err(2, "%s", path);
	header = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (header == MAP_FAILED || memcmp(header->magic, "PERFILE2", sizeof(header->magic)) ||
	    header->data.offset + header->data.size > (uint64_t)status.st_size)
		errx(2, "%s is not a whole perf.data file", path);
	return header;
}

static const struct perf_event_attr *attr_of(const struct file_header *header)
{
	return (const void *)header + header->attrs.offset;
}

/*
 * @next starts as NULL. All sampling events of the file must have the fields and the
 * filter of the first.
 */
static bool next_sample(const struct file_header *header, const void **next, struct sample *sample)
{
	const void *data = (const void *)header + header->data.offset;

	for (*next = *next ?: data; *next < data + header->data.size;) {
		const struct perf_event_header *record = *next;

		if (!record->size)
			errx(2, "the file has an empty record");
		*next += record->size;
		if (record->type != PERF_RECORD_SAMPLE)
			continue;
		if (!sample_parse(attr_of(header), record, sample))
			errx(2, "the file has a malformed sample");
		return true;
	}
	return false;
}

static bool judge_file(const struct workload *workload, const char *path)
{
	const struct file_header *header = map_perf_data(path);
	struct findings findings = {};
	const void *next = NULL;
	struct sample sample;

	while (next_sample(header, &next, &sample))
		judge_sample(attr_of(header), &sample, workload, &findings);
	if (!true_profile(attr_of(header), workload, &findings))
		return false;
	note_findings(&findings);
	return true;
}

/* Nine in ten of the samples within the workload must have records. */
static bool is_full(const char *path)
{
	const struct file_header *header = map_perf_data(path);
	unsigned long samples = 0, full = 0;
	const void *next = NULL;
	struct sample sample;

	while (next_sample(header, &next, &sample)) {
		if (!runs_at(&workloads[WORKLOAD_A], sample.ip))
			continue;
		samples++;
		full += !!sample.nr_branches;
	}
	note("%lu of %lu samples in the workload have records", full, samples);
	return samples && full >= samples * 9 / 10;
}

int main(int argc, char **argv)
{
	unsigned long laps;
	char *rest;

	if (argc == 3 && !strcmp(argv[1], "full"))
		return !is_full(argv[2]);
	if (argc != 4)
		bad_arguments();
	if (!strcmp(argv[1], "judge"))
		return !judge_file(find_copy(argv[2]), argv[3]);
	laps = strtoul(argv[3], &rest, 0);
	if (strcmp(argv[1], "run") || !laps || *rest)
		bad_arguments();
	run_laps(find_copy(argv[2]), laps);
	return 0;
}
