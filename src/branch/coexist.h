/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_COEXIST_H
#define BRS_COEXIST_H

void brs_coexist_attach(void);
void brs_coexist_take_stock(void);
void brs_coexist_detach(void);

#endif
