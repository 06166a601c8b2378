// SPDX-License-Identifier: GPL-2.0-only
#include <stddef.h>

#include "advice.h"

#define ENROL(key)	"sudo mokutil --import " key "  # then reboot"
#define ADOPTED		"perf record -j any,u -e cycles:u"
#define NAMED		"perf record -j any,u -e " MODULE "/taken_branches/u"
#define USER_CHAINS	" -g --user-callchains -- COMMAND"

static const struct commands {
	const char *headers, *perf, *enrol;
} commands[] = {
	[DEBIAN] = {
		"sudo apt install linux-headers-$(uname -r)",
		"sudo apt install linux-perf",
		ENROL("/var/lib/dkms/mok.pub"),
	},
	[UBUNTU] = {
		"sudo apt install linux-headers-$(uname -r)",
		"sudo apt install linux-tools-$(uname -r)",
		ENROL("/var/lib/shim-signed/mok/MOK.der"),
	},
	[RHEL] = {
		"sudo dnf install kernel-devel-$(uname -r)",
		"sudo dnf install perf",
		ENROL("/var/lib/dkms/mok.pub"),
	},
};

bool can_sample_branches(const struct machine *m)
{
	return (m->cpu.brs || m->cpu.lbr) && m->kernel.counters;
}

bool improves_ibs(const struct machine *m)
{
	return m->cpu.amd && m->kernel.ibs && !m->kernel.ibs_complete;
}

/* The kernel's BRS driver takes only the taken-branch event, and that command asks for cycles. */
enum driver plain_driver(const struct machine *m)
{
	bool kernel_accepts = m->kernel.branches && !m->cpu.brs;

	if (m->module.depth && m->module.adopt >= (kernel_accepts ? ADOPT_ALL : ADOPT_REFUSED))
		return DRIVER_MODULE;
	return kernel_accepts ? DRIVER_KERNEL : DRIVER_NONE;
}

bool adopt_all_helps(const struct machine *m)
{
	return m->module.depth && m->kernel.branches && m->module.adopt != ADOPT_ALL;
}

static bool signature_refused(const struct machine *m)
{
	return m->kernel.needs_signature && (!*m->module.signer || m->module.signer_unknown);
}

/* Return: what must happen before the module can record, or NULL. */
static const char *missing_step(const struct machine *m)
{
	const struct commands *here = &commands[m->distribution];
	const struct module_facts *module = &m->module;

	if (!module->loaded) {
		if (!module->installed && !m->kernel.headers)
			return here->headers;
		if (!module->installed && module->registered)
			return "sudo dkms install " PACKAGE "/" VERSION;
		if (!module->installed)
			return "sudo make install  # in the module's source folder";
		if (!signature_refused(m))
			return "sudo modprobe " MODULE;
		if (*module->signer)
			return here->enrol;
		return "man " PACKAGE "  # SECURE BOOT says how to have DKMS sign it";
	}
	if (!m->perf_major)
		return here->perf;
	if (m->reach == REACH_NOTHING && m->kernel.paranoid > 2)
		return "sudo sysctl kernel.perf_event_paranoid=2";
	if (m->reach == REACH_NOTHING)
		return "sudo " PACKAGE " status  # a container or a policy blocks perf events";
	return NULL;
}

static const char *without_module(const struct machine *m)
{
	if (m->kernel.branches)
		return "perf record -b -- COMMAND  # the kernel's own driver";
	if (m->kernel.ibs)
		return "perf record -d -W -e ibs_op/swfilt=1/u -- COMMAND";
	if (m->cpu.virtual)
		return PACKAGE " status  # on the host, or on a bare-metal instance";
	return "perf record -- COMMAND  # a profile without branch records";
}

/* Each of these commands goes through the module. */
static void advise_recording(const struct machine *m, struct advice *advice)
{
	bool user_only = m->reach == REACH_OWN_TASKS, adopted = plain_driver(m) == DRIVER_MODULE;

	if (!m->module.depth) {
		advice->next = "perf record -d -W -e " MODULE "/ibs_op_cycles/u -- COMMAND";
		return;
	}
	if (!adopted)
		advice->next = NAMED " -- COMMAND";
	else
		advice->next = user_only ? ADOPTED " -- COMMAND" : "perf record -b -- COMMAND";
	if (user_only)
		advice->chains = adopted ? ADOPTED USER_CHAINS : NAMED USER_CHAINS;
}

struct advice advise(const struct machine *m)
{
	struct advice advice = { .next = missing_step(m), .status = EXIT_STEP_NEEDED };

	if (!can_sample_branches(m) && !improves_ibs(m)) {
		advice.next = without_module(m);
		advice.status = EXIT_ADDS_NOTHING;
	} else if (!advice.next) {
		advise_recording(m, &advice);
		advice.status = EXIT_OK;
	}
	if (!can_sample_branches(m) && m->kernel.ibs)
		advice.bolt = "perf2bolt -nl  # takes IBS samples; see docs/recipes.md";
	return advice;
}
