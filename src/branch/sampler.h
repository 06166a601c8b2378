/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_SAMPLER_H
#define ABX_SAMPLER_H

#include "event/event.h"

extern const struct abx_kind abx_sampler_kind;

#endif
