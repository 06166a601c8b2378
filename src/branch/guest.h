/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_GUEST_H
#define BRS_GUEST_H

int brs_guest_attach(void);
void brs_guest_detach(void);

#endif
