// SPDX-License-Identifier: GPL-2.0-only
/* Does a driver flag the sample fields that it has filled (6.1)? */
#include <linux/perf_event.h>

u64 probe(struct perf_sample_data *data)
{
	return data->sample_flags;
}
