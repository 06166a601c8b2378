# SPDX-License-Identifier: GPL-2.0-only
# make O=DIR check: test the module's pure files on the host, under sanitizers.
# SEED picks other random cases.

ifndef O
$(error name the output folder: make O=DIR)
endif

SRC := ../../src/decode
CFLAGS := -O2 -g -std=gnu23 -Wall -Wextra -Werror -fsanitize=address,undefined \
	  -fno-sanitize-recover=all -D_GNU_SOURCE -Ishim -I$(SRC)/.. -I../programs
PROPERTIES := random_bytes filter_rules origin_chains ibs_rounds ibs_sources

.PHONY: check
check: $(addprefix $(O)/,$(PROPERTIES) disassembly)
	for test in $(PROPERTIES); do $(O)/$$test || exit; done
	for binary in libc libc32 kernel; do ./listing $$binary | $(O)/disassembly $$binary || exit; done

$(O)/filter_rules: $(SRC)/filter.c
$(O)/origin_chains: $(SRC)/origin.c
$(O)/ibs_rounds: $(SRC)/ibs_period.c
$(O)/ibs_sources: $(SRC)/ibs_memory.c

$(O)/%: %.c ../programs/lib/report.c $(wildcard *.h ../programs/lib/*.h shim/*/*.h $(SRC)/*.h)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^)
