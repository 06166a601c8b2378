/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A CPU that goes offline or through a system sleep loses its registers, and
 * suspend-to-idle does not fire the idle tracepoint. A reboot, a kexec or a crash
 * hands the registers to another kernel. The module keeps off the hardware then.
 */
#ifndef ABX_POWER_H
#define ABX_POWER_H

int abx_power_init(void);
void abx_power_exit(void);

#endif
