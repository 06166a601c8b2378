/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_ADOPT_H
#define ABX_ADOPT_H

void abx_adopt_attach(void);
void abx_adopt_detach(void);

#endif
