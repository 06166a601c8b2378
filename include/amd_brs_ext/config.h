/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How to fill perf_event_attr for the amd_brs_ext PMU. Its type is in
 * /sys/bus/event_source/devices/amd_brs_ext/type.
 */
#ifndef AMD_BRS_EXT_CONFIG_H
#define AMD_BRS_EXT_CONFIG_H

/* config1, bits 7:0: what the event is, and so what config means. */
enum amd_brs_ext_source {
	AMD_BRS_EXT_CORE = 0,		/* config as on the cpu PMU; 0 is taken branches */
	AMD_BRS_EXT_RECORDER = 1,	/* config is 0 */
	AMD_BRS_EXT_IBS_OP_CYCLES = 2,	/* config is 0 */
	AMD_BRS_EXT_IBS_OP_UOPS = 3,	/* config is 0 */
	AMD_BRS_EXT_IBS_FETCHES = 4,	/* config is 0 */
	AMD_BRS_EXT_TALLY = 5,		/* config is an enum amd_brs_ext_tally */
	AMD_BRS_EXT_FATAL_SIGNALS = 6,	/* config is 0 */
};

#define AMD_BRS_EXT_SOURCE_MASK		0xffULL

/* config1, the other bits: options. */
#define AMD_BRS_EXT_KEEP_HISTORY	0x100ULL
#define AMD_BRS_EXT_L3MISSONLY		0x200ULL
#define AMD_BRS_EXT_RAND_EN		0x400ULL
#define AMD_BRS_EXT_STRMST		0x800ULL
#define AMD_BRS_EXT_LDLAT(cycles)	((unsigned long long)(cycles) << 16)
#define AMD_BRS_EXT_LDLAT_MASK		AMD_BRS_EXT_LDLAT(0xfff)
#define AMD_BRS_EXT_FETCHLAT(cycles)	((unsigned long long)(cycles) << 32)
#define AMD_BRS_EXT_FETCHLAT_MASK	AMD_BRS_EXT_FETCHLAT(0x7ff)

enum amd_brs_ext_tally {
	AMD_BRS_EXT_SAMPLES = 0,
	AMD_BRS_EXT_EMPTY_SAMPLES = 1,
	AMD_BRS_EXT_RECORDS = 2,
	AMD_BRS_EXT_DROPPED_RECORDS = 3,
	AMD_BRS_EXT_IDLE_PAUSES = 4,
	AMD_BRS_EXT_HISTORY_SAVES = 5,
	AMD_BRS_EXT_HISTORY_RESTORES = 6,
	AMD_BRS_EXT_RESTORES_SKIPPED = 7,
	AMD_BRS_EXT_IBS_PERIOD_CEILS = 8,
	AMD_BRS_EXT_NR_TALLIES
};

#endif
