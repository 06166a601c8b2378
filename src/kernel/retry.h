/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_RETRY_H
#define BRS_RETRY_H

struct pmu;

void brs_retry_soon(void);
void brs_retry_init(const struct pmu *pmu);
void brs_retry_exit(void);

#endif
