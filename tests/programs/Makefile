# SPDX-License-Identifier: GPL-2.0-only
# make O=DIR builds the guest's programs into DIR/bin, statically, so that they
# run in every root. Each *.c here is one program. A subfolder that needs other
# rules keeps them in its rules.mk and adds its targets to "all".

ifndef O
$(error name the output folder: make O=DIR)
endif

# The command lends its event library, its workload and its judge.
TOOLS := ../../tools
VPATH := $(TOOLS)
BORROWED := $(patsubst $(TOOLS)/%,%,$(wildcard $(TOOLS)/lib/*.c $(TOOLS)/workloads/*.[cS]))

CFLAGS := -O2 -g -std=gnu11 -Wall -Wextra -Werror
CPPFLAGS := -D_GNU_SOURCE -I. -I$(TOOLS) -I../../include -I../model -MMD -MP
LDFLAGS := -static -pthread

objects = $(patsubst %,$(O)/obj/%.o,$(basename $(1)))
PROGRAMS := $(patsubst %.c,$(O)/bin/%,$(wildcard *.c))
LIBRARY := $(O)/obj/libtest.a

.PHONY: all
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS)

$(PROGRAMS): $(O)/bin/%: $(O)/obj/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(LIBRARY): $(call objects,$(wildcard lib/*.c workloads/*.c) $(BORROWED))
	rm -f $@
	$(AR) rcs $@ $^

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/obj/%.o: %.S
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(ASFLAGS) -c -o $@ $<

-include $(wildcard */rules.mk $(O)/obj/*.d $(O)/obj/*/*.d)
