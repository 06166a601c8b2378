# SPDX-License-Identifier: GPL-2.0-only
# The 32-bit workloads use no C library, so the host needs no multilib.

all: $(O)/bin/known_edges32 $(O)/bin/crash32

$(O)/obj/workloads/%32.o: ASFLAGS += -m32

$(O)/bin/known_edges32: $(O)/obj/workloads/main32.o
$(O)/bin/crash32: $(O)/obj/workloads/crash32.o
$(O)/bin/known_edges32 $(O)/bin/crash32:
	@mkdir -p $(@D)
	$(LD) -m elf_i386 -o $@ $<
