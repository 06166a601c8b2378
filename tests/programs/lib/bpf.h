/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs of bpf/branches.c, and what they leave behind. A failure ends the test. */
#ifndef LIB_BPF_H
#define LIB_BPF_H

#include "bpf/branches.h"

struct bpf_program;

/* Only the program named is loaded, since an old kernel may lack another's helper. */
struct probe {
	struct bpf_program *program;
	int captures, profile;
};

struct probe probe_load(const char *name);

/* To the hook that its section names, or to a perf event, which this also enables. */
struct bpf_link *probe_attach(const struct probe *probe);
void probe_attach_to(const struct probe *probe, int event);

bool probe_next(const struct probe *probe, struct capture *capture);

/* Make the marked system call, and return what a snapshot program saw of it. */
struct capture probe_snapshot(const struct probe *probe);

/* The program's own call of the helper must still be on the stack. */
bool probe_shows_itself(const struct probe *probe, struct capture capture);

void probe_set_profile(const struct probe *probe, struct profile profile);
struct profile probe_profile(const struct probe *probe);

#endif
