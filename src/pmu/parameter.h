/* SPDX-License-Identifier: GPL-2.0-only */
/* The module parameter adopt, which says which requests for other PMUs the module serves. */
#ifndef ABX_PARAMETER_H
#define ABX_PARAMETER_H

enum abx_adopt_mode {
	ABX_ADOPT_NONE,
	ABX_ADOPT_REFUSED,	/* Those that the kernel's own drivers refuse. */
	ABX_ADOPT_ALL,
};

enum abx_adopt_mode abx_adopt_mode(void);

#endif
