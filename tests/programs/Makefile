# SPDX-License-Identifier: GPL-2.0-only
# make O=DIR builds the guest's programs into DIR/bin, statically, so that they
# run in every root. Each *.c in an area's folder is one program. A folder that
# needs other rules keeps them in its rules.mk and adds its targets to "all".

ifndef O
$(error name the output folder: make O=DIR)
endif

# The command lends its event library, its workload and its judge.
TOOLS := ../../tools
VPATH := $(TOOLS)
BORROWED := $(patsubst $(TOOLS)/%,%,$(wildcard $(TOOLS)/lib/*.c $(TOOLS)/workloads/*.[cS]))

CFLAGS := -O2 -g -std=gnu23 -Wall -Wextra -Werror
CPPFLAGS := -D_GNU_SOURCE -I. -I$(TOOLS) -I../../include -I../model -MMD -MP
LDFLAGS := -static -pthread
LDLIBS := -lbpf -lelf -lz

objects = $(patsubst %,$(O)/obj/%.o,$(basename $(1)))
AREAS := branch ibs coexistence robustness cost emulation subjects
SOURCES := $(wildcard $(AREAS:%=%/*.c))
program = $(patsubst %.c,$(O)/bin/%,$(notdir $(1)))
PROGRAMS := $(call program,$(SOURCES))
LIBRARY := $(O)/obj/libtest.a

.PHONY: all
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS)

$(foreach source,$(SOURCES),$(eval $(call program,$(source)): $(call objects,$(source))))
$(PROGRAMS): $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBRARY) $(LDLIBS)

$(LIBRARY): $(call objects,$(wildcard lib/*.c workloads/*.c) workloads/blame.S \
				      workloads/crashes.S $(BORROWED))
	rm -f $@
	$(AR) rcs $@ $^

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/obj/%.o: %.S
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(ASFLAGS) -c -o $@ $<

-include $(wildcard */rules.mk $(O)/obj/*.d $(O)/obj/*/*.d)
