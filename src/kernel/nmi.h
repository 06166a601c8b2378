/* SPDX-License-Identifier: GPL-2.0-only */
/* An NMI handler that claims no NMI, and is registered only while it has users. */
#ifndef ABX_NMI_H
#define ABX_NMI_H

#include <linux/workqueue.h>
#include <asm/nmi.h>

struct abx_nmi {
	struct nmiaction action;
	struct delayed_work removal;
	unsigned int users;
	bool registered;
};

void abx_nmi_remove_unused(struct work_struct *work);

#define ABX_DEFINE_NMI(var, nmi_flags)							\
	static struct abx_nmi var = {							\
		.action = { .flags = nmi_flags, .name = KBUILD_MODNAME "_" #var },	\
		.removal = __DELAYED_WORK_INITIALIZER(var.removal, abx_nmi_remove_unused, 0), \
	}

int abx_nmi_get(struct abx_nmi *nmi, nmi_handler_t handler);
void abx_nmi_put(struct abx_nmi *nmi);
void abx_nmi_exit(struct abx_nmi *nmi);

#endif
