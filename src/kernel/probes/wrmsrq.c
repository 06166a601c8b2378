// SPDX-License-Identifier: GPL-2.0-only
/* Are the 64-bit MSR accessors named with a q (6.16)? */
#include <asm/msr.h>

void probe(u32 msr, u64 value)
{
	native_wrmsrq(msr, value);
}
