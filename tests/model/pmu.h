/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state of one CPU's PMU, which only that CPU's thread changes.
 *
 * Time is the number of instructions retired. The model is lazy: pmu_sync()
 * catches up with the present, and pmu_plan() works out when translated code
 * must next call. Whatever changes a register does so between the two.
 */
#ifndef AMD_PMU_H
#define AMD_PMU_H

#include "qemu/osdep.h"
#include "cpu.h"

#include "hooks.h"
#include "insn.h"
#include "interface.h"

#define NR_COUNTERS	6
#define NR_RECORDS	16
#define NEVER		UINT64_MAX

#define MSR_DEBUG_CTL		0x000001d9
#define MSR_LBR_SELECT		0xc000010e
#define MSR_DEBUG_EXTN		0xc000010f
#define MSR_RECORDS		0xc0010300
#define MSR_LAST_RECORD		(MSR_RECORDS + 2 * NR_RECORDS - 1)

#define DEBUG_CTL_LEGACY_LBR		BIT_ULL(0)
#define DEBUG_CTL_FREEZE_LBR		BIT_ULL(11)
#define DEBUG_CTL_FREEZE_COUNTERS	BIT_ULL(12)

#define STATUS_LBR_FROZEN	BIT_ULL(58)
#define STATUS_COUNTERS_FROZEN	BIT_ULL(59)

#define IBS_CAP_ZEN4		BIT(11)
#define IBS_CAP_LOAD_LATENCY	BIT(12)
#define IBS_CAP_ZEN6		BIT(13)		/* and with it bits 14 to 16 */

struct profile {
	const char *name;
	uint8_t family, model;
	bool brs;
	bool v2;		/* PerfMonV2 and LbrExtV2 */
	bool la57;
	bool ibs_errata;
	uint32_t ibs_caps;
};

/* Those after EVENT_TAKEN are counted only if translated code calls at each branch. */
enum event {
	EVENT_NONE,
	EVENT_TAGGED,
	EVENT_INSNS,
	EVENT_TAKEN,
	EVENT_BRANCHES,
	EVENT_MISSED,
	EVENT_TAKEN_MISSED,
	EVENT_FAR,
	EVENT_RETURNS,
	EVENT_RETURNS_MISSED,
	EVENT_INDIRECT,
	EVENT_INDIRECT_MISSED,
	EVENT_CONDITIONAL,
	EVENT_FUSED,
	NR_EVENTS
};

/* In the order of their tallies. */
enum mode { MODE_USER, MODE_KERNEL, MODE_GUEST };

enum timer { TIMER_OVERFLOW, TIMER_PMI, TIMER_IBS, NR_TIMERS };

struct branch {
	uint64_t from, to;
	enum insn_kind kind;
	uint8_t size;
	uint8_t fused;		/* size of the instruction fused with it, or 0 */
	bool taken, missed;
};

struct counter {
	uint64_t select, value;
	uint64_t seen;		/* the event's total when value was last brought up to date */
	enum event event;
	bool counting;
};

struct brs {
	uint64_t config;
	uint64_t records[2 * NR_RECORDS];
	bool spent;		/* full, and not armed again since */
	bool triggered;		/* by an overflow that is still skidding */
	bool holding;
	bool holds_own;		/* the triggering counter's PMI waits */
	bool holds_others;	/* another counter's does */
};

struct lbr {
	struct lbr_entry {
		uint64_t from, to;
		bool written;
	} ring[NR_RECORDS];
	unsigned int newest;
	uint64_t select;
	bool enabled;
};

struct ibs_unit {
	uint64_t control, control2;
	uint64_t began;		/* when it had the count that control holds */
	uint64_t due;		/* when it tags, or NEVER */
};

struct ibs {
	struct ibs_unit fetch, op;
	bool tagged;
	uint64_t fetch_linear, fetch_physical;
	uint64_t rip, data, data2, data3, linear, physical, target;
};

/* The instruction under way, known only while stepping. */
struct step {
	uint64_t pc, began;
	uint32_t insn;
	uint32_t access;
	uint64_t address;
};

struct predictor {
	uint8_t bias[4096];
	uint64_t targets[512];
	uint64_t returns[UINT8_MAX + 1];
	uint8_t depth;
};

struct amd_pmu {
	CPUX86State *env;
	uint64_t random;
	uint64_t tallies[MODEL_NR_TALLIES];
	uint64_t events[NR_EVENTS];
	uint64_t tallied_insns, tallied_taken;
	enum mode mode;

	/* Reset clears everything from here on. */
	uint64_t due;		/* when to sync and plan again; 0 for at once */
	struct counter counters[NR_COUNTERS];
	uint64_t global_control, global_status, debug_control;
	uint32_t extended_lvt[4];
	uint64_t timers[NR_TIMERS];
	bool skidding_pmi;
	int64_t claimed_until;
	bool injecting;
	struct brs brs;
	struct lbr lbr;
	struct ibs ibs;
	struct step step;
	struct predictor predictor;
};

/* config.c */
extern const struct profile *pmu_profile;
extern uint64_t pmu_switches[MODEL_NR_SWITCHES];
bool config_parse(const char *text, Error **errp);
bool config_set(enum model_switch which, uint64_t value);
void config_restore(void);

#define SWITCH(name)		(pmu_switches[MODEL_SWITCH_##name])
#define TALLY(pmu, name)	((pmu)->tallies[MODEL_TALLY_##name]++)
#define UNDEFINED(pmu, what)	pmu_undefined(pmu, MODEL_TALLY_undefined_##what)

static inline void pmu_undefined(struct amd_pmu *pmu, enum model_tally kind)
{
	TALLY(pmu, undefined);
	pmu->tallies[kind]++;
}

static inline uint64_t pmu_now(const struct amd_pmu *pmu)
{
	return pmu->env->amd_pmu.retired;
}

static inline bool pmu_in_kernel(const struct amd_pmu *pmu)
{
	return !(pmu->env->hflags & HF_CPL_MASK);
}

static inline bool pmu_in_guest(const struct amd_pmu *pmu)
{
	return pmu->env->hflags & HF_GUEST_MASK;
}

static inline bool pmu_in_nmi(const struct amd_pmu *pmu)
{
	return pmu->env->hflags2 & HF2_NMI_MASK;
}

/* pmu.c */
void pmu_sync(struct amd_pmu *pmu);
void pmu_plan(struct amd_pmu *pmu);
void pmu_request(struct amd_pmu *pmu, int interrupt);
void pmu_seed(struct amd_pmu *pmu);
uint64_t pmu_random(struct amd_pmu *pmu);
bool pmu_one_in(struct amd_pmu *pmu, uint64_t n);

/* Each _read and _write below returns false for an access that raises #GP. */

/* control.c */
bool control_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
bool control_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
void tallies_sync(struct amd_pmu *pmu);

/* counters.c */
bool counter_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
bool counter_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
void counters_sync(struct amd_pmu *pmu);
uint64_t counters_plan(struct amd_pmu *pmu, bool *every_branch);
bool counter_force(struct amd_pmu *pmu, int index, uint64_t within);

/* global.c */
bool global_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
bool global_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
void global_overflow(struct amd_pmu *pmu, int index, bool interrupts);

/* nmi.c */
void nmi_overflow(struct amd_pmu *pmu, bool interrupts, bool skid);
void nmi_send(struct amd_pmu *pmu, enum timer source, bool skid);
void nmi_sync(struct amd_pmu *pmu, uint64_t until);
uint64_t nmi_plan(struct amd_pmu *pmu);
void nmi_hasten(struct amd_pmu *pmu, uint64_t by);
void nmi_taken(struct amd_pmu *pmu);

/* inject.c */
void inject_note_overflow(struct amd_pmu *pmu);
void inject_follow(struct amd_pmu *pmu, uint64_t target);
void inject_step(struct amd_pmu *pmu);

/* predictor.c */
bool predictor_misses(struct predictor *predictor, const struct branch *branch);

/* brs.c */
bool brs_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
bool brs_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
void brs_overflow(struct amd_pmu *pmu, int index, bool interrupts);
bool brs_takes_pmi(struct amd_pmu *pmu);
void brs_record(struct amd_pmu *pmu, const struct branch *branch);
void brs_counter_disturbed(struct amd_pmu *pmu, int index);
void brs_halt(struct amd_pmu *pmu);

/* lbr.c */
bool lbr_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
bool lbr_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
void lbr_reset(struct amd_pmu *pmu);
bool lbr_recording(struct amd_pmu *pmu);
void lbr_record(struct amd_pmu *pmu, const struct branch *branch);
void lbr_world_switch(struct amd_pmu *pmu);

/* ibs.c */
#define IBS_LVT		0
bool ibs_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
bool ibs_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
void ibs_begin(struct amd_pmu *pmu);
void ibs_retire(struct amd_pmu *pmu, const struct branch *branch);
void ibs_abort(struct amd_pmu *pmu);
bool ibs_force(struct amd_pmu *pmu);

/* ibs_sample.c: each fills the data registers, unless a filter discards the sample. */
bool ibs_sample_fetch(struct amd_pmu *pmu);
bool ibs_sample_op(struct amd_pmu *pmu, const struct branch *branch);

#endif
