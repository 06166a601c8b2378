/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sampler's carrier. Its period goes through the fields that
 * x86_perf_event_set_period() uses: that function counts period_left down, adds
 * sample_period when it has run out, and notes the latter in last_period. The
 * driver has done so by the time that it reports an overflow.
 */
#ifndef ABX_SAMPLER_CARRIER_H
#define ABX_SAMPLER_CARRIER_H

#include "event/carrier.h"

extern const struct abx_carrier_ops abx_sampler_carrier_ops;

#endif
