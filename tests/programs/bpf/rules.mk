# SPDX-License-Identifier: GPL-2.0-only
# The BPF programs.

all: $(O)/bin/branches.bpf.o

$(O)/bin/branches.bpf.o: bpf/branches.c bpf/branches.h
	@mkdir -p $(@D)
	clang -target bpf -O2 -g -Wall -Werror -I/usr/include/x86_64-linux-gnu -c -o $@ $<
