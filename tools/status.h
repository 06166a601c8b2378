/* SPDX-License-Identifier: GPL-2.0-only */
/* amd-brs-ext status: what this machine allows, and the next command to type. */
#ifndef STATUS_H
#define STATUS_H

#include "report.h"

enum exit_status status(const struct machine *m);
enum exit_status status_in_json(const struct machine *m);

#endif
