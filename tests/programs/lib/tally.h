/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver's tallies of its own work, summed over all CPUs. Needs root. */
#ifndef LIB_TALLY_H
#define LIB_TALLY_H

#include <amd_brs_ext/config.h>
#include <stdint.h>

struct tally {
	int nr, *fds;
};

struct tally tally_start(enum amd_brs_ext_tally which);

/* The count since tally_start(). Closes the events. */
uint64_t tally_stop(struct tally *tally);

#endif
