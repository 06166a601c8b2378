// SPDX-License-Identifier: GPL-2.0-only
/* Each thing that a real CPU might do gives true records, or none and a reason. */
#include <string.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/task.h"

#define ROUNDS		12

struct quirk {
	const char *name;
	enum model_switch which;
	uint64_t value;
	const char *backend;		/* NULL for both */
	unsigned int blinds;		/* a bit for each style that can have no records */
	const char *reason;		/* in the line that is then logged */
};

#define QUIRK(switch, n)	.name = #switch "=" #n, .which = MODEL_SWITCH_##switch, .value = n

/* Of two values for one switch, the later is used when all are set at once. */
static const struct quirk quirks[] = {
	{ QUIRK(skid, 0) },
	{ QUIRK(skid, 20) },
	{ QUIRK(skid, 3000) },
	{ QUIRK(skid, 300) },
	{ QUIRK(ibs_late, 2) },
	{ QUIRK(ibs_rip_invalid, 4) },
	{ QUIRK(ibs_fetch_block, 1) },
	{ QUIRK(ibs_stalls, 1) },

	{ QUIRK(erratum_1197, 4), "brs" },
	{ QUIRK(brs_any_counter, 1), "brs" },
	{ QUIRK(brs_without_int, 1), "brs" },
	{ QUIRK(brs_disturbed, 1), "brs" },
	{ QUIRK(brs_disturbed, 2), "brs" },
	{ QUIRK(brs_stays_enabled, 1), "brs" },
	{ QUIRK(brs_restarts, 1), "brs" },
	{ QUIRK(brs_junk, 1), "brs" },
	{ QUIRK(brs_junk, 2), "brs" },
	{ QUIRK(brs_holds_all, 1), "brs" },
	{ QUIRK(brs_halt_releases, 1), "brs" },
	{ QUIRK(brs_counter0_only, 1), "brs" },

	{ QUIRK(reserved_status, 1), "lbrv2" },
	{ QUIRK(fusion, 0), "lbrv2" },
	{ QUIRK(wrong_path, 5), "lbrv2" },
	{ QUIRK(erratum_1452, 5), "lbrv2" },
	{ QUIRK(lbr_spec, 3), "lbrv2" },
	{ QUIRK(lbr_no_shift, 1), "lbrv2" },
	{ QUIRK(lbr_live_writes_lost, 1), "lbrv2" },
	{ QUIRK(lbr_far_ungated, 1), "lbrv2" },
	{ QUIRK(stale_overflow, 1), "lbrv2" },
	{ QUIRK(stale_overflow, 2), "lbrv2" },
	{ QUIRK(freeze_broken, 1), "lbrv2", 1 << STYLE_CPU, "does not freeze" },
};

/* The module remembers what it has seen the CPU do. */
static void reload(void)
{
	unload_module();
	load_module();
}

static bool logged(const char *reason)
{
	if (kmsg_new_lines() && strstr(kmsg_last_line(), reason))
		return true;
	note("the log lacks \"%s\"", reason);
	return false;
}

/* @reason is NULL if there must be records. */
static void check_style(const char *cpu, enum style style, const char *reason)
{
	bool only_user = style == STYLE_CPU && cpu_has_lbr() && !cpu_can_freeze(), good;
	struct recording recording;
	struct findings own;

	kmsg_mark();
	record_busy_life(&recording, style, ROUNDS, NULL);
	own = recording.evidence.own;
	if (only_user) {
		good = recording_is_whole(&recording) && !own.kernel && logged("cannot freeze");
		check(good, "%s: %s gives true user records alone, and says why", cpu,
		      style_names[style]);
	} else if (reason) {
		good = !own.bad && !recording.evidence.others.bad && logged(reason);
		check(good, "%s: %s gives no false record, and the cure", cpu, style_names[style]);
	} else {
		good = recording_is_whole(&recording) && own.empty < own.stacks / 4 &&
		       (style != STYLE_CPU || own.kernel);
		check(good, "%s: %s gives true records", cpu, style_names[style]);
	}
	if (!good)
		note_findings(&own);
	recording_close(&recording);
}

static void check_quirk(const struct quirk *quirk)
{
	bool remembered = quirk->blinds || quirk->which == MODEL_SWITCH_lbr_no_shift;

	model_set(quirk->which, quirk->value);
	if (remembered)
		reload();
	for (int style = 0; style < NR_STYLES; style++)
		check_style(quirk->name, style, quirk->blinds & 1 << style ? quirk->reason : NULL);
	model_reset();
	if (remembered)
		reload();
}

static bool applies(const struct quirk *quirk)
{
	return !quirk->backend || backend_is(quirk->backend);
}

static void check_all_at_once(void)
{
	for (const struct quirk *quirk = quirks; quirk < quirks + ARRAY_SIZE(quirks); quirk++)
		if (applies(quirk) && !quirk->blinds)
			model_set(quirk->which, quirk->value);
	reload();
	for (int style = 0; style < NR_STYLES; style++)
		check_style("all quirks at once", style, NULL);
	model_reset();
}

static void check_the_judge(void)
{
	struct recording recording;

	SET(lose_branch, 50);
	record_busy_life(&recording, STYLE_THREADS, 1, NULL);
	check(recording.evidence.own.faults[STACK_GAP], "a faulty CPU does not pass this test");
	recording_close(&recording);
	model_reset();
}

/* Someone else's PMIs start captures and freeze stacks too. */
static int start_neighbour(void)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, EVENT_INSTRUCTIONS);

	attr.sample_period = 30011;
	attr.disabled = 0;
	return must_open(&attr, -1, 0, -1);
}

int main(int argc, char **argv)
{
	bool briefly = argc > 1 && !strcmp(argv[1], "briefly");
	int neighbour;

	pin_to_cpu(0);
	load_module();
	neighbour = start_neighbour();
	for (const struct quirk *quirk = quirks; quirk < quirks + ARRAY_SIZE(quirks); quirk++)
		if (applies(quirk) && (!briefly || quirk == quirks))
			check_quirk(quirk);
	check_all_at_once();
	close(neighbour);

	check_the_judge();
	check(!TALLY(idle_held), "the CPU never slept with an NMI held");
	return 0;
}
