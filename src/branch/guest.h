/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keep the branch hardware off while KVM runs a guest. A guest's records carry no
 * mark, and the NMI that ends its run is handled before KVM reports the exit.
 */
#ifndef ABX_GUEST_H
#define ABX_GUEST_H

int abx_guest_attach(void);
void abx_guest_detach(void);

#endif
