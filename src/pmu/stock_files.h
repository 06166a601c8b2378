/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Files that published commands expect in the sysfs folders of the kernel's own
 * PMUs. The module adds those that this kernel lacks, for as long as it is loaded.
 */
#ifndef ABX_STOCK_FILES_H
#define ABX_STOCK_FILES_H

#include <linux/perf_event.h>

bool abx_kernel_has_branch_driver(void);
bool abx_stock_files_in_use(const struct perf_event *event);
void abx_stock_files_probe(void);
int abx_stock_files_add(void);
void abx_stock_files_remove(void);

#endif
