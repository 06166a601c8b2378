/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * DKMS builds the module for kernels that nobody has tried. The compiler checks the
 * types that we share with them; this checks at load how they behave.
 */
#ifndef ABX_CHECK_H
#define ABX_CHECK_H

#include <linux/types.h>

int abx_check_kernel(bool needs_counter_0);

#endif
