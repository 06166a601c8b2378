/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_POWER_H
#define ABX_POWER_H

int abx_power_init(void);
void abx_power_exit(void);

#endif
