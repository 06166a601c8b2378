// SPDX-License-Identifier: GPL-2.0-only
/* Does the IBS driver take its registers apart with these unions (5.15)? */
#include <linux/types.h>

#if __has_include("asm/amd/ibs.h")
#include <asm/amd/ibs.h>
#else
#include <asm/amd-ibs.h>
#endif

u64 probe(union ibs_op_ctl control)
{
	return control.opcurcnt;
}
