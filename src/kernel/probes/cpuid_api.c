// SPDX-License-Identifier: GPL-2.0-only
/* Have the CPUID functions got a header of their own (6.15)? */
#include <asm/cpuid/api.h>
