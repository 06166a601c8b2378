/* SPDX-License-Identifier: GPL-2.0-only */
/* An NMI handler that claims no NMI, and is registered only while it has users. */
#ifndef BRS_NMI_H
#define BRS_NMI_H

#include <linux/workqueue.h>
#include <asm/nmi.h>

struct brs_nmi {
	struct nmiaction action;
	struct delayed_work removal;
	unsigned int users;
	bool registered;
};

void brs_nmi_remove_unused(struct work_struct *work);

#define BRS_DEFINE_NMI(var, nmi_flags)							\
	static struct brs_nmi var = {							\
		.action = { .flags = nmi_flags, .name = KBUILD_MODNAME "_" #var },	\
		.removal = __DELAYED_WORK_INITIALIZER(var.removal, brs_nmi_remove_unused, 0), \
	}

int brs_nmi_get(struct brs_nmi *nmi, nmi_handler_t handler);
void brs_nmi_put(struct brs_nmi *nmi);
void brs_nmi_exit(struct brs_nmi *nmi);

#endif
