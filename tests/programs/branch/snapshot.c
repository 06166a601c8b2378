// SPDX-License-Identifier: GPL-2.0-only
/* Judges the snapshots that snapshot_test.ko takes. Both modules must be loaded. */
#include <amd_brs_ext/config.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../../modules/snapshot_test.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define DEPTH		16
#define ROOM		ARRAY_SIZE(((struct snapshot_test *)0)->entries)
#define LBR_ENABLE	0x40
#define POISON		0xa5

static const char *const contexts[] = {
	[FROM_TASK] = "in a task", [FROM_NMI] = "in an NMI", [FROM_PMI] = "in a counter's NMI",
};

static int device;

static struct snapshot_test take(enum snapshot_context context, enum snapshot_setup setup,
				 unsigned int max)
{
	struct snapshot_test test = { .context = context, .setup = setup, .max = max };

	memset(test.entries, POISON, sizeof(test.entries));
	require(!ioctl(device, SNAPSHOT_TEST_RUN, &test) && test.in_nmi == (context != FROM_TASK),
		"get a snapshot %s", contexts[context]);
	return test;
}

static bool state_is_back(const struct snapshot_test *test)
{
	return !memcmp(&test->before, &test->after, sizeof(test->before));
}

/* The entries are the ladder's last rungs, newest first, and nothing else has changed. */
static bool is_ladder(const struct snapshot_test *test)
{
	const unsigned char *rest = (const void *)(test->entries + test->count);
	bool good = state_is_back(test) && test->count <= test->max;

	for (unsigned int i = 0; good && i < test->count; i++)
		good = test->entries[i].to == test->ladder_end - i * RUNG_BYTES &&
		       test->entries[i].from == test->entries[i].to - RUNG_BYTES;
	while (good && rest < (const unsigned char *)(test->entries + ROOM))
		good = *rest++ == POISON;
	if (good)
		return true;
	note("the ladder ends at %#llx; control was %#llx and is %#llx", test->ladder_end,
	     test->before.extn_ctl, test->after.extn_ctl);
	for (unsigned int i = 0; i < test->count && i < ROOM; i++)
		note("  %#llx -> %#llx", test->entries[i].from, test->entries[i].to);
	return false;
}

static bool gives(enum snapshot_context context, enum snapshot_setup setup, unsigned int max,
		  unsigned int rungs)
{
	struct snapshot_test test = take(context, setup, max);

	if (test.count != rungs)
		note("%u entries, not %u", test.count, rungs);
	return is_ladder(&test) && test.count == rungs;
}

static void check_dropped(enum model_switch flaw, const char *what)
{
	unsigned int least = DEPTH;
	bool good = true;

	model_set(flaw, 4);
	for (int i = 0; i < 20 && good; i++) {
		struct snapshot_test test = take(FROM_TASK, AS_FOUND, ROOM);

		good = test.count && is_ladder(&test);
		least = test.count < least ? test.count : least;
	}
	model_set(flaw, 0);
	check(good && least < DEPTH, "%s entries are left out", what);
}

static int open_recorder(pid_t pid, int cpu)
{
	struct perf_event_attr attr = counting_attr(our_type(), 0);

	attr.config1 = AMD_BRS_EXT_RECORDER;
	attr.exclude_kernel = 0;
	attr.disabled = 0;
	return event_open(&attr, pid, cpu, -1);
}

static void check_lbr(void)
{
	int recorder;

	check(gives(FROM_TASK, AS_FOUND, ROOM, 0), "without a recorder there are no entries");
	recorder = open_recorder(-1, 0);
	require(recorder >= 0, "open lbr_recorder on a CPU");
	for (enum snapshot_context context = FROM_TASK; context <= FROM_PMI; context++) {
		check(gives(context, AS_FOUND, ROOM, DEPTH),
		      "%s, all %d entries are the caller's, and its last branch is entry 0",
		      contexts[context], DEPTH);
		check(gives(context, EMPTIED, ROOM, SHORT_LADDER),
		      "%s, a stack of %d valid entries gives just those", contexts[context],
		      SHORT_LADDER);
		check(gives(context, STOPPED, ROOM, 0), "%s, a stopped LBR stays stopped",
		      contexts[context]);
		check(take(context, AS_FOUND, ROOM).after.extn_ctl == LBR_ENABLE,
		      "%s, a running LBR runs on", contexts[context]);
	}
	check(gives(FROM_TASK, AS_FOUND, 3, 3) && gives(FROM_TASK, AS_FOUND, 0, 0),
	      "a small buffer gets the newest entries and no more");
	check_dropped(MODEL_SWITCH_wrong_path, "wrong-path");
	check_dropped(MODEL_SWITCH_erratum_1452, "erratum 1452");

	pin_to_cpu(1);
	check(gives(FROM_TASK, AS_FOUND, ROOM, 0), "another CPU has no entries");
	pin_to_cpu(0);
	close(recorder);
	check(gives(FROM_TASK, AS_FOUND, ROOM, 0), "there are none once the recorder closes");

	recorder = open_recorder(0, -1);
	pin_to_cpu(1);
	check(recorder >= 0 && gives(FROM_TASK, AS_FOUND, ROOM, DEPTH),
	      "a task's recorder follows it to another CPU");
	close(recorder);
}

/* BRS has the register that LBRv2 is stopped through, with another layout. */
static void check_brs(void)
{
	struct perf_event_attr attr = our_sampler(1 << 30, BRANCH_ANY_USER);
	int sampler = event_open(&attr, 0, -1, -1);

	check(open_recorder(-1, 0) < 0, "BRS refuses lbr_recorder");
	require(sampler >= 0 && !event_enable(sampler), "start a sampler");
	for (enum snapshot_context context = FROM_TASK; context <= FROM_NMI; context++)
		check(gives(context, AS_FOUND, ROOM, 0),
		      "%s, there are no entries and an armed BRS is left alone", contexts[context]);
	close(sampler);
}

int main(void)
{
	device = open("/dev/snapshot_test", O_RDONLY);
	require(device >= 0, "open /dev/snapshot_test");
	pin_to_cpu(0);
	if (backend_is("lbrv2"))
		check_lbr();
	else
		check_brs();
	return 0;
}
