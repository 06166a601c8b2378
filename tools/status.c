// SPDX-License-Identifier: GPL-2.0-only
/* Puts the machine's facts into words and picks the next command. */
#include <stddef.h>

#include "cli.h"

static bool is_zen3(const struct cpu_facts *cpu)
{
	return cpu->family == 0x19 &&
	       (cpu->model < 0x10 || (cpu->model >= 0x20 && cpu->model < 0x60));
}

static const char *branch_hardware(const struct cpu_facts *cpu)
{
	if (cpu->brs)
		return "BRS (Zen3): no mispredict bit and no cycle counts";
	if (cpu->lbr && cpu->freeze)
		return "LBRv2, with freeze";
	if (cpu->lbr)
		return "LBRv2, without freeze: kernel branches cannot be sampled";
	if (!cpu->amd)
		return "not an AMD CPU, so neither BRS nor LBRv2";
	if (cpu->family < 0x19)
		return "none: Zen2 and older CPUs have neither BRS nor LBRv2";
	if (is_zen3(cpu) && cpu->model >= 0x20)
		return "none: desktop and mobile Zen3 lack BRS, which EPYC Milan has";
	if (cpu->virtual)
		return "none: the hypervisor hides BRS and LBRv2 from its guests";
	return "none: the CPU reports neither BRS nor LBRv2; a BIOS setting may hide them";
}

static const char *ibs_hardware(const struct machine *m)
{
	if (m->kernel.ibs)
		return "available";
	if (m->cpu.ibs)
		return "in the CPU, but the BIOS or the kernel did not set up its interrupt";
	if (!m->cpu.amd)
		return "none";
	if (m->cpu.virtual)
		return "none: the hypervisor hides it";
	return "none: look for an IBS option in the BIOS";
}

static bool can_sample_branches(const struct machine *m)
{
	return (m->cpu.brs || m->cpu.lbr) && m->kernel.counters;
}

static bool improves_ibs(const struct machine *m)
{
	return m->cpu.amd && m->kernel.ibs && !m->kernel.ibs_complete;
}

static void describe_gain(const struct machine *m)
{
	const char *label = "Module adds:";

	if (can_sample_branches(m)) {
		if (!m->kernel.branches)
			line(label, "branch sampling, which this kernel refuses on this CPU");
		else if (m->cpu.brs)
			line(label, "frequency mode, any trigger event and filters for BRS");
		else
			line(label, "keep_history and snapshots; perf record -b works without it");
		label = "";
	}
	if (improves_ibs(m))
		line(label, "IBS per task, for normal users and with safe periods");
	else if (can_sample_branches(m))
		return;
	else if (m->cpu.brs || m->cpu.lbr)
		line(label, "nothing: the kernel has no cpu PMU to borrow a counter from");
	else if (m->kernel.ibs)
		line(label, "nothing: this kernel's own IBS driver does the same");
	else
		line(label, "nothing: it needs BRS, LBRv2 or IBS");
}

static bool signature_refused(const struct machine *m)
{
	return m->kernel.wants_signature && (!*m->module.signer || m->module.signer_unknown);
}

static void describe_module(const struct machine *m)
{
	const struct module_facts *module = &m->module;
	const char *label = "Module:";

	if (module->loaded)
		line(label, "loaded, with %s and %s%s",
		     module->brs ? "BRS" : module->lbr ? "LBRv2" : "no branch sampling",
		     module->ibs ? "IBS" : "no IBS",
		     module->adopts ? "" : "; adopt is off, so name its events");
	else if (!module->installed)
		line(label, "not installed for this kernel%s",
		     m->kernel.headers ? "" : ", whose headers are missing");
	else if (!m->kernel.wants_signature)
		line(label, "installed, not loaded");
	else if (!*module->signer)
		line(label, "installed but unsigned, and this kernel loads only signed modules");
	else if (module->signer_unknown)
		line(label, "signed by \"%s\", a key that is not enrolled", module->signer);
	else
		line(label, "installed, not loaded; it loads only if the key \"%s\" is enrolled",
		     module->signer);
}

static void describe_access(const struct machine *m)
{
	static const char * const reaches[] = {
		[REACH_NOTHING] = "may not use perf events",
		[REACH_OWN_TASKS] = "may record your own tasks, in user mode only",
		[REACH_KERNEL] = "may record your own tasks, kernel mode included",
		[REACH_ALL_CPUS] = "may record every task and the kernel",
	};

	line("Permissions:", "you %s (kernel.perf_event_paranoid is %d)", reaches[m->reach],
	     m->kernel.paranoid);
	if (!m->perf_major) {
		line("perf:", "not installed");
		return;
	}
	line("perf:", "version %u.%u", m->perf_major, m->perf_minor);
	if (m->perf_major < 5 || (m->perf_major == 5 && m->perf_minor <= 10)) {
		line("", "its perf script can crash or misprint on events named " MODULE "/.../;");
		line("", "use perf report, plain perf record -b or a newer perf for those");
	}
}

/* What must happen before the module can record, or NULL. */
static const char *missing_step(const struct machine *m)
{
	const struct module_facts *module = &m->module;

	if (!module->loaded) {
		if (!module->installed && !m->kernel.headers)
			return "sudo apt install linux-headers-$(uname -r)";
		if (!module->installed && module->registered)
			return "sudo dkms install " PACKAGE "/" VERSION;
		if (!module->installed)
			return "sudo make install  # in the module's source folder";
		if (!signature_refused(m))
			return "sudo modprobe " MODULE;
		if (*module->signer)
			return "sudo mokutil --import /var/lib/dkms/mok.pub  # then reboot";
		return "man " PACKAGE "  # SECURE BOOT says how to have DKMS sign it";
	}
	if (!m->perf_major)
		return "sudo apt install linux-perf";
	if (m->reach == REACH_NOTHING && m->kernel.paranoid > 2)
		return "sudo sysctl kernel.perf_event_paranoid=2";
	if (m->reach == REACH_NOTHING)
		return "sudo " PACKAGE " status  # a container or a policy blocks perf events";
	return NULL;
}

static const char *first_recording(const struct machine *m)
{
	bool user_only = m->reach == REACH_OWN_TASKS;

	if (!m->module.brs && !m->module.lbr)
		return "perf record -d -W -e " MODULE "/ibs_op_cycles/u -- COMMAND";
	if (!m->module.adopts)
		return "perf record -j any,u -e " MODULE "/taken_branches/u -- COMMAND";
	return user_only ? "perf record -j any,u -e cycles:u -- COMMAND" :
			   "perf record -b -- COMMAND";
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

enum exit_status status(const struct machine *m)
{
	const char *step = missing_step(m);

	identify(m);
	line("Branches:", "%s", branch_hardware(&m->cpu));
	line("IBS:", "%s", ibs_hardware(m));
	describe_gain(m);
	describe_module(m);
	describe_access(m);

	if (!can_sample_branches(m) && !improves_ibs(m)) {
		line("Next:", "%s", without_module(m));
		return EXIT_ADDS_NOTHING;
	}
	line("Next:", "%s", step ?: first_recording(m));
	return step ? EXIT_STEP_NEEDED : EXIT_OK;
}
