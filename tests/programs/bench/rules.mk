# SPDX-License-Identifier: GPL-2.0-only

all: $(O)/bin/bench

$(O)/bin/bench: $(call objects,$(wildcard bench/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)
