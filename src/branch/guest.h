/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_GUEST_H
#define ABX_GUEST_H

int abx_guest_attach(void);
void abx_guest_detach(void);

#endif
