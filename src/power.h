/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_POWER_H
#define BRS_POWER_H

int brs_power_init(void);
void brs_power_exit(void);

#endif
