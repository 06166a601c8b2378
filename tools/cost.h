/* SPDX-License-Identifier: GPL-2.0-only */
/* amd-brs-ext cost: time the module and the kernel's own driver on this CPU. */
#ifndef COST_H
#define COST_H

#include "report.h"

enum exit_status cost(const struct machine *m);

#endif
