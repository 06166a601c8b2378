/* SPDX-License-Identifier: GPL-2.0-only */
#include <sys/cdefs.h>	/* __always_inline */
