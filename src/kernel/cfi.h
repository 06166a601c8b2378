/* SPDX-License-Identifier: GPL-2.0-only */
/* Compare the types of two functions, on a kernel that checks them at indirect calls. */
#ifndef ABX_CFI_H
#define ABX_CFI_H

#include <linux/string.h>
#include <linux/types.h>

#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)
#define ABX_CHECKS_CALL_TYPES	true
#else
#define ABX_CHECKS_CALL_TYPES	false
#endif

#ifdef CONFIG_CALL_PADDING
#define ABX_CFI_PREAMBLE	(5 + CONFIG_FUNCTION_PADDING_BYTES)
#else
#define ABX_CFI_PREAMBLE	5
#endif

/*
 * The compiler puts "mov $hash, %eax" in front of a function, with a hash of its
 * type. cfi_rewrite_preamble() in arch/x86/kernel/alternative.c may turn that into
 * "endbr64; sub $hash, %r10d", or into the same with %eax, which needs no prefix.
 * Equal types have equal bytes up to the end of the hash.
 */
static inline bool abx_have_same_type(const void *function, const void *other)
{
	const u8 *ours = function - ABX_CFI_PREAMBLE, *theirs = other - ABX_CFI_PREAMBLE;
	bool has_endbr = ours[0] == 0xf3;

	return !memcmp(ours, theirs, !has_endbr ? 5 : ours[4] == 0x41 ? 11 : 9);
}

#endif
