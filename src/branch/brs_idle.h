/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sleeping core takes no branches, so an NMI that BRS holds would wait for as
 * long as the core sleeps. BRS is therefore off whenever the CPU may be idle.
 */
#ifndef ABX_BRS_IDLE_H
#define ABX_BRS_IDLE_H

#ifdef CONFIG_AMD_BRS_EXT_BRS
int abx_brs_idle_attach(void);
void abx_brs_idle_detach(void);
void abx_brs_idle_begin(void);
#else
static inline void abx_brs_idle_begin(void) { }
#endif

#endif
