/* SPDX-License-Identifier: GPL-2.0-only */
/* The files of our own PMU, which "perf list" and perf's event parser read. */
#ifndef ABX_SYSFS_H
#define ABX_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *abx_sysfs_groups[];

#endif
