# SPDX-License-Identifier: GPL-2.0-only

all: $(O)/bin/bench

# The linker warns that SQLite could load extensions, which it does not here.
$(O)/bin/bench: LDLIBS += -lsqlite3 -lm -Wl,--no-warnings

$(O)/bin/bench: $(call objects,$(wildcard bench/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)
