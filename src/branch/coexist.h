/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_COEXIST_H
#define ABX_COEXIST_H

void abx_coexist_attach(void);
void abx_coexist_scan(void);
void abx_coexist_detach(void);

#endif
