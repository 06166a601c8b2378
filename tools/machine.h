/* SPDX-License-Identifier: GPL-2.0-only */
/* The facts about this machine that the commands judge. Finding them changes nothing. */
#ifndef MACHINE_H
#define MACHINE_H

#include <stdbool.h>
#include <sys/utsname.h>

#define MODULE	"amd_brs_ext"
#define PACKAGE	"amd-brs-ext"
#define PMUS	"/sys/bus/event_source/devices/"
#define ADOPT	"/sys/module/" MODULE "/parameters/adopt"

/* The most that perf_event_open lets this process watch. Each includes those before it. */
enum reach {
	REACH_NOTHING,
	REACH_OWN_TASKS,
	REACH_KERNEL,
	REACH_ALL_CPUS,
};

/* Whose package names and paths apply. */
enum distribution { DEBIAN, UBUNTU, RHEL };

enum adopt { ADOPT_NONE, ADOPT_REFUSED, ADOPT_ALL };

#define MAX_HOLDERS 64

/* A process whose event is on the hardware. The pid is 0 for the kernel itself. */
struct holder {
	char unit[16], driver[8], name[16];
	int pid;
};

struct cpu_facts {
	char vendor[13], brand[49], microcode[24];
	unsigned int family, model, stepping;
	bool amd, virtual;
	bool brs, lbr, freeze, ibs;
};

struct kernel_facts {
	struct utsname name;
	bool counters;		/* the cpu PMU, whose counters the module borrows */
	bool branches;		/* its own driver samples branches */
	bool ibs;		/* its own driver found IBS usable */
	bool ibs_complete;	/* ... and has a user-only mode and safe periods */
	bool headers;
	bool needs_signature;
	int paranoid;
};

struct module_facts {
	bool registered;	/* DKMS has the source */
	bool installed;		/* built for the running kernel */
	bool loaded;
	char signer[128];	/* empty if unsigned */
	bool signer_unknown;	/* the kernel's keys are visible, and none has that name */

	/* Once loaded: */
	unsigned int type, depth;
	bool brs, lbr, ibs, ibs_fetch;
	enum adopt adopt;
	bool marker;		/* LBR is reset by a marker, not by a full wipe */
	int nr_holders;		/* -1 if the caller may not see them */
	struct holder holders[MAX_HOLDERS];
};

struct machine {
	struct cpu_facts cpu;
	struct kernel_facts kernel;
	struct module_facts module;
	enum reach reach;
	enum distribution distribution;
	unsigned int perf_major, perf_minor;	/* 0 without a working perf */
};

void machine_examine(struct machine *m);

#endif
