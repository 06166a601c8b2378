/* SPDX-License-Identifier: GPL-2.0-only */
/* Use the stack that the kernel's own LBR driver keeps. coexist.h has the rules. */
#ifndef ABX_LBR_SHARING_H
#define ABX_LBR_SHARING_H

#include "branch/backend.h"

extern const struct abx_sharing abx_lbr_sharing;

#endif
