/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_SAMPLER_H
#define BRS_SAMPLER_H

#include "event/event.h"

extern const struct brs_kind brs_sampler_kind;

#endif
