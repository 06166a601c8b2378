# SPDX-License-Identifier: GPL-2.0-only
i386_system_ss.add(files(
  'brs.c', 'config.c', 'control.c', 'counters.c', 'cpuid.c', 'global.c', 'ibs.c', 'ibs_sample.c',
  'inject.c', 'lbr.c', 'msr.c', 'nmi.c', 'pmu.c', 'predictor.c', 'retire.c',
))
