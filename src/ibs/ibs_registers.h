/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of the IBS registers (APM vol. 2, 13.3). Those of Zen6 are as Linux uses them. */
#ifndef ABX_IBS_REGISTERS_H
#define ABX_IBS_REGISTERS_H

#include <linux/bits.h>

#define MSR_IBS_FETCH_CTL	0xc0011030
#define FETCH_CTL_MAX_COUNT	GENMASK_ULL(15, 0)
#define FETCH_CTL_LATENCY	GENMASK_ULL(47, 32)
#define FETCH_CTL_EN		BIT_ULL(48)
#define FETCH_CTL_VAL		BIT_ULL(49)
#define FETCH_CTL_ICACHE_MISS	BIT_ULL(51)
#define FETCH_CTL_PHYSICAL_VALID BIT_ULL(52)
#define FETCH_CTL_RAND_EN	BIT_ULL(57)
#define FETCH_CTL_L3MISSONLY	BIT_ULL(59)

#define MSR_IBS_FETCH_PHYSICAL	0xc0011032

#define MSR_IBS_OP_CTL		0xc0011033
#define OP_CTL_MAX_COUNT	GENMASK_ULL(15, 0)
#define OP_CTL_L3MISSONLY	BIT_ULL(16)
#define OP_CTL_EN		BIT_ULL(17)
#define OP_CTL_VAL		BIT_ULL(18)
#define OP_CTL_COUNT_UOPS	BIT_ULL(19)
#define OP_CTL_MAX_COUNT_HIGH	GENMASK_ULL(26, 20)
#define OP_CTL_LDLAT		GENMASK_ULL(62, 59)
#define OP_CTL_LDLAT_EN		BIT_ULL(63)

#define MSR_IBS_OP_DATA		0xc0011035
#define OP_DATA_TAG_TO_RETIRE	GENMASK_ULL(31, 16)
#define OP_DATA_IS_BRANCH	BIT_ULL(37)

/* decode/ibs_memory.h has the fields of these two. */
#define MSR_IBS_OP_DATA2	0xc0011036
#define MSR_IBS_OP_DATA3	0xc0011037

#define MSR_IBS_OP_LINEAR	0xc0011038
#define MSR_IBS_OP_PHYSICAL	0xc0011039
#define MSR_IBS_OP_TARGET	0xc001103b
#define MSR_IBS_FETCH_EXTENDED	0xc001103c
#define MSR_IBS_OP_DATA4	0xc001103d

/* Bit 0 of each is Dis, which is the kernel's to set. Mind the opposite order of the filters. */
#define MSR_IBS_OP_CTL2		0xc001103e
#define OP_CTL2_NO_USER		BIT_ULL(1)
#define OP_CTL2_NO_KERNEL	BIT_ULL(2)
#define OP_CTL2_STRMST		BIT_ULL(3)

#define MSR_IBS_FETCH_CTL2	0xc001103f
#define FETCH_CTL2_LATENCY	GENMASK_ULL(4, 1)
#define FETCH_CTL2_NO_KERNEL	BIT_ULL(5)
#define FETCH_CTL2_NO_USER	BIT_ULL(6)

#endif
