/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_RETRY_H
#define ABX_RETRY_H

struct pmu;

void abx_retry_soon(void);
void abx_retry_init(const struct pmu *pmu);
void abx_retry_exit(void);

#endif
