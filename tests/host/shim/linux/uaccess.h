/* SPDX-License-Identifier: GPL-2.0-only */
/* Code is read from the one window that the test has mapped; any other address faults. */
#include <linux/types.h>
#include <string.h>
#include <sys/cdefs.h>

#define __user
#define __force
#define likely(condition)	(condition)
#define unlikely(condition)	(condition)

static struct {
	u64 address, size;
	const u8 *bytes;
	u64 wanted;	/* how far into it, or past it, a read has reached */
} window;

static inline bool window_read(void *value, const void *source, size_t size)
{
	u64 offset = (u64)source - window.address;

	if (offset + size > window.wanted)
		window.wanted = offset + size;
	return offset + size <= window.size && memcpy(value, window.bytes + offset, size);
}

#define __get_kernel_nofault(value, source, type, fault)	\
	do {							\
		if (!window_read(value, source, sizeof(type)))	\
			goto fault;				\
	} while (0)

#define unsafe_get_user(value, source, fault) \
	__get_kernel_nofault(&(value), source, typeof(value), fault)
