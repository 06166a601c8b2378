/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_ADOPT_H
#define BRS_ADOPT_H

void brs_adopt_attach(void);
void brs_adopt_detach(void);

#endif
