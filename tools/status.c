// SPDX-License-Identifier: GPL-2.0-only
/* Puts the machine's facts and the advice into words. */
#include <string.h>

#include "advice.h"
#include "report.h"
#include "status.h"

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

static void describe_gain(const struct machine *m)
{
	const char *label = "Module adds:";

	if (can_sample_branches(m)) {
		if (!m->kernel.branches)
			line(label, "branch sampling, which this kernel refuses on this CPU");
		else if (m->cpu.brs)
			line(label, "frequency mode, any trigger event and filters for BRS");
		else
			line(label, "lower cost, keep_history and fatal_signals; perf record -b works without it");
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

static void describe_module(const struct machine *m)
{
	const struct module_facts *module = &m->module;
	const char *label = "Module:";

	if (module->loaded)
		line(label, "loaded, with %s and %s%s",
		     module->brs ? "BRS" : module->lbr ? "LBRv2" : "no branch sampling",
		     module->ibs ? "IBS" : "no IBS",
		     module->adopt ? "" : "; adopt is off, so name its events");
	else if (!module->installed)
		line(label, "not installed for this kernel%s",
		     m->kernel.headers ? "" : ", whose headers are missing");
	else if (!m->kernel.needs_signature)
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
	/* RHEL numbers its perf like its kernel, though it is far newer. */
	if (m->distribution != RHEL &&
	    (m->perf_major < 5 || (m->perf_major == 5 && m->perf_minor <= 10))) {
		line("", "its perf script can crash or misprint on events named " MODULE "/.../;");
		line("", "use perf report, plain perf record -b or a newer perf for those");
	}
}

static void describe_driver(const struct machine *m)
{
	static const char * const drivers[] = {
		[DRIVER_NONE] = "is refused",
		[DRIVER_KERNEL] = "reaches the kernel's own driver",
		[DRIVER_MODULE] = "reaches the module",
	};

	if (!can_sample_branches(m))
		return;
	line("Driver:", "a plain perf record -b %s", drivers[plain_driver(m)]);
	if (!adopt_all_helps(m))
		return;
	line("", "with adopt=all the module would serve what the kernel's driver serves now:");
	line("", "echo all | sudo tee " ADOPT);
}

static void describe_holders(const struct module_facts *module)
{
	const char *label = "In use by:";

	if (module->nr_holders < 0)
		line(label, "unknown; %s", module->loaded ? "only root may see that" :
							    "the module can tell once it is loaded");
	else if (!module->nr_holders)
		line(label, "nobody");
	for (int i = 0; i < module->nr_holders; i++) {
		const struct holder *holder = &module->holders[i];

		line(i ? "" : label, "%s[%d] holds %s through %s", holder->name, holder->pid,
		     strcmp(holder->unit, "branches") ? holder->unit : "the branch hardware",
		     strcmp(holder->driver, "module") ? "the kernel's driver" : "the module");
	}
}

enum exit_status status(const struct machine *m)
{
	struct advice advice = advise(m);

	identify(m);
	line("Branches:", "%s", branch_hardware(&m->cpu));
	line("IBS:", "%s", ibs_hardware(m));
	describe_gain(m);
	describe_module(m);
	describe_driver(m);
	describe_holders(&m->module);
	describe_access(m);
	if (advice.chains)
		line("Chains:", "%s", advice.chains);
	if (advice.bolt)
		line("BOLT:", "%s", advice.bolt);
	line("Next:", "%s", advice.next);
	return advice.status;
}
