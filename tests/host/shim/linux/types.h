/* SPDX-License-Identifier: GPL-2.0-only */
/* The little that the module's pure files take from the kernel's headers. */
#ifndef SHIM_TYPES_H
#define SHIM_TYPES_H

#include_next <linux/types.h>

#define u8	__u8
#define u16	__u16
#define u32	__u32
#define u64	__u64
#define s8	__s8
#define s16	__s16
#define s32	__s32
#define s64	__s64

#endif
