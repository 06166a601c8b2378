// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

#include "checks.h"
#include "json.h"
#include "selftest.h"
#include "trial.h"

static const char *const words[] = {
	[PASS] = "pass", [FAIL] = "FAIL", [FALLBACK] = "fallback", [UNTESTED] = "untested",
	[ABSENT] = "n/a",
};

struct places {
	int nr;
	struct place {
		int cpu, socket;
	} *each;
};

static int socket_of(int cpu)
{
	char path[96];
	FILE *file;
	int socket;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
		 cpu);
	file = fopen(path, "r");
	require(file && fscanf(file, "%d", &socket) == 1, "find a CPU's socket");
	fclose(file);
	return socket;
}

static bool has_socket(const struct places *places, int socket)
{
	for (int i = 0; i < places->nr; i++)
		if (places->each[i].socket == socket)
			return true;
	return false;
}

/* Only the caller's own CPUs count, so that taskset keeps the test off the others. */
static struct places choose_cpus(bool all)
{
	const int most = 8192;		/* The kernel's largest NR_CPUS. */
	struct places places = { .each = calloc(most, sizeof(*places.each)) };
	cpu_set_t *allowed = CPU_ALLOC(most);
	size_t size = CPU_ALLOC_SIZE(most);

	require(places.each && allowed && !sched_getaffinity(0, size, allowed), "list the CPUs");
	for (int cpu = 0; cpu < most; cpu++) {
		struct place place = { .cpu = cpu };

		if (!CPU_ISSET_S(cpu, size, allowed))
			continue;
		place.socket = socket_of(cpu);
		if (all || !has_socket(&places, place.socket))
			places.each[places.nr++] = place;
	}
	CPU_FREE(allowed);
	return places;
}

static void print_in_json(const struct check *check, struct place place, enum verdict verdict)
{
	json_begin(NULL, '{');
	json_string("name", check->name);
	json_number("cpu", place.cpu);
	json_number("socket", place.socket);
	json_string("verdict", words[verdict]);
	json_string("reason", latest_reason());
	json_end('}');
}

/* JSON gets every verdict, and the text the first of the worst. Return: that one. */
static enum verdict run_everywhere(const struct check *check, const struct machine *m,
				   const struct places *places, bool json)
{
	enum verdict worst = ABSENT;
	char reason[REASON_SIZE];
	int worst_cpu = -1;

	for (const struct place *at = places->each; at < places->each + places->nr; at++) {
		enum verdict verdict;

		require(move_to_cpu(at->cpu), "move to a CPU");
		verdict = check->run(m);
		if (json)
			print_in_json(check, *at, verdict);
		if (verdict > worst || worst_cpu < 0) {
			worst = verdict;
			worst_cpu = at->cpu;
			snprintf(reason, sizeof(reason), "%s", latest_reason());
		}
	}
	if (!json && places->nr > 1 && worst != ABSENT)
		line(check->label, "%-9s %s (CPU %d)", words[worst], reason, worst_cpu);
	else if (!json)
		line(check->label, "%-9s %s", words[worst], reason);
	return worst;
}

static enum verdict run_all(const struct machine *m, bool all_cpus, bool json)
{
	struct places places = choose_cpus(all_cpus);
	enum verdict worst = ABSENT;

	if (!json)
		line("Tried on:", "%d of %d CPUs%s", places.nr, get_nprocs(),
		     all_cpus ? "" : ", one for each socket; --all-cpus tries every one");
	for (const struct check *check = checks; check->name; check++) {
		enum verdict verdict = run_everywhere(check, m, &places, json);

		worst = verdict > worst ? verdict : worst;
	}
	free(places.each);
	return worst;
}

enum exit_status selftest(const struct machine *m, bool all_cpus, bool json)
{
	const char *next = step_before_trials(m);
	enum exit_status status;
	enum verdict worst;

	if (json) {
		json_begin(NULL, '{');
		identify_in_json(m);
		json_begin("checks", '[');
	} else {
		line("Version:", PACKAGE " " VERSION);
		identify(m);
	}

	worst = next ? ABSENT : run_all(m, all_cpus, json);
	if (worst == UNTESTED)
		next = "sudo " PACKAGE " selftest  # with no other profiler running";
	status = worst == FAIL ? EXIT_CHECK_FAILED : next ? EXIT_STEP_NEEDED : EXIT_OK;

	if (json) {
		json_end(']');
		json_string("next", next);
		json_number("exit_status", status);
		json_end('}');
	} else if (next) {
		line("Next:", "%s", next);
	} else if (status) {
		line("Result:", "a check failed; please paste this report into a bug report");
	} else {
		line("Result:", "the module works on this CPU");
	}
	return status;
}
