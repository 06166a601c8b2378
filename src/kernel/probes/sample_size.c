// SPDX-License-Identifier: GPL-2.0-only
/* Does a driver add the size of the fields that it has filled (6.3)? */
#include <linux/perf_event.h>

u64 probe(struct perf_sample_data *data)
{
	return data->dyn_size;
}
