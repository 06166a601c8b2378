// SPDX-License-Identifier: GPL-2.0-only
/* Profiles and switches: "PROFILE[:switch[=N]]...", the same for every CPU. */
#include "pmu.h"
#include "qapi/error.h"
#include "qemu/cutils.h"

static const struct profile profiles[] = {
	{ "none", 0x19, 0x01 },
	{ "zen2", 0x17, 0x31, .ibs_caps = 0x3ff },
	{ "zen3", 0x19, 0x01, .ibs_caps = 0x3ff, .brs = true, .ibs_errata = true },
	{ "zen3-desktop", 0x19, 0x21, .ibs_caps = 0x3ff },
	{ "zen4", 0x19, 0x11, .ibs_caps = 0xbff, .v2 = true },
	{ "zen5", 0x1a, 0x02, .ibs_caps = 0x81bff, .v2 = true, .la57 = true },
	{ "zen6", 0x1a, 0x50, .ibs_caps = 0x9fbff, .v2 = true, .la57 = true },
};

#define DESCRIBE(name, largest)	{ #name, largest },

static const struct {
	const char *name;
	uint64_t largest;
} known[] = { MODEL_SWITCHES(DESCRIBE) };

const struct profile *pmu_profile;
uint64_t pmu_switches[MODEL_NR_SWITCHES];
static uint64_t at_boot[MODEL_NR_SWITCHES];

bool config_set(enum model_switch which, uint64_t value)
{
	if (value > known[which].largest)
		return false;
	pmu_switches[which] = value;
	return true;
}

void config_restore(void)
{
	memcpy(pmu_switches, at_boot, sizeof(at_boot));
}

static bool parse_switch(const char *text, Error **errp)
{
	g_auto(GStrv) parts = g_strsplit(text, "=", 2);
	uint64_t value = 1;

	for (int i = 0; i < MODEL_NR_SWITCHES; i++) {
		if (g_strcmp0(parts[0], known[i].name))
			continue;
		if ((!parts[1] || !parse_uint_full(parts[1], 0, &value)) && config_set(i, value))
			return true;
		error_setg(errp, "amd-pmu: '%s' takes a number from 0 to %" PRIu64,
			   known[i].name, known[i].largest);
		return false;
	}
	error_setg(errp, "amd-pmu: no switch '%s': see docs/model.md", text);
	return false;
}

bool config_parse(const char *text, Error **errp)
{
	g_auto(GStrv) words = g_strsplit(text, ":", 0);

	for (int i = 0; i < ARRAY_SIZE(profiles); i++)
		if (!g_strcmp0(words[0], profiles[i].name))
			pmu_profile = &profiles[i];
	if (!pmu_profile) {
		error_setg(errp, "amd-pmu: '%s' starts with no profile: see docs/model.md", text);
		return false;
	}

	SWITCH(counters) = NR_COUNTERS;
	SWITCH(fusion) = 1;
	SWITCH(mispredicts) = 1;
	SWITCH(la57) = pmu_profile->la57;
	for (int i = 1; words[i]; i++)
		if (!parse_switch(words[i], errp))
			return false;
	memcpy(at_boot, pmu_switches, sizeof(at_boot));
	return true;
}
