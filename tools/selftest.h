/* SPDX-License-Identifier: GPL-2.0-only */
/* amd-brs-ext selftest: make every check on one CPU of each socket, or on all CPUs. */
#ifndef SELFTEST_H
#define SELFTEST_H

#include "report.h"

enum exit_status selftest(const struct machine *m, bool all_cpus, bool json);

#endif
