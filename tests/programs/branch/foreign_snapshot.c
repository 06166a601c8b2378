// SPDX-License-Identifier: GPL-2.0-only
/* Someone else's bpf_get_branch_snapshot() stops LBR, and may not start it again for us. */
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/task.h"

#define ROOM	(16 * (int)sizeof(struct perf_branch_entry))
#define ROUNDS	10

static int program;
static unsigned int snapshots;

static void load_program(void)
{
	static const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, -ROOM },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_2, 0, 0, ROOM },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3, 0, 0, 0 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_branch_snapshot },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.license = (uintptr_t)"GPL";
	program = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	require(program >= 0, "load a BPF program");
}

/* The laps follow with no context switch, which would start LBR anyway. */
static void snapshot_and_run(struct recording *recording)
{
	uint64_t accesses = TALLY(branch_accesses);
	static union bpf_attr attr;

	attr.test.prog_fd = program;
	require(!syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)), "run the program");
	snapshots += TALLY(branch_accesses) > accesses;
	run_laps(recording->subject.workload, 3000);
}

int main(void)
{
	struct recording recording;

	pin_to_cpu(0);
	load_module();
	load_program();
	for (int style = 0; style < NR_STYLES; style++) {
		snapshots = 0;
		record_busy_life(&recording, style, ROUNDS, snapshot_and_run);
		check(recording_is_whole(&recording) && snapshots == ROUNDS,
		      "%s stays true between snapshots", style_names[style]);
		snapshot_and_run(&recording);
		run_for_evidence(recording.subject.workload);
		check(recording_is_whole(&recording), "and comes back with no context switch");
		recording_close(&recording);
	}
	return 0;
}
