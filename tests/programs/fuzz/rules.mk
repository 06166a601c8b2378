# SPDX-License-Identifier: GPL-2.0-only

all: $(O)/bin/fuzz

$(O)/bin/fuzz: $(call objects,$(wildcard fuzz/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)
