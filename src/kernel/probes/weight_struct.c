// SPDX-License-Identifier: GPL-2.0-only
/* Can a sample have more than one weight (5.12)? */
#include <linux/perf_event.h>

u64 probe(struct perf_sample_data *data)
{
	return data->weight.var2_w;
}
