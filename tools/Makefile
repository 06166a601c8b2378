# SPDX-License-Identifier: GPL-2.0-only
# make O=DIR builds DIR/amd-brs-ext. "install" and "uninstall" take DESTDIR and PREFIX.

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g -Wall -Wextra

TOP := ..
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(TOP)/dkms.conf)
COMMAND := $(DESTDIR)$(PREFIX)/bin/amd-brs-ext
MANUAL := $(DESTDIR)$(PREFIX)/share/man/man1/amd-brs-ext.1

# The tests borrow what is in lib and workloads.
SOURCES := $(wildcard *.c lib/*.c workloads/*.[cS])
HEADERS := $(wildcard *.h */*.h $(TOP)/include/*/*.h)

ifeq ($(O)$(filter uninstall,$(MAKECMDGOALS)),)
$(error name the output folder: make O=DIR)
endif

.PHONY: all install uninstall
.DELETE_ON_ERROR:

all: $(O)/amd-brs-ext $(O)/amd-brs-ext.1

$(O)/amd-brs-ext: $(SOURCES) $(HEADERS) $(TOP)/dkms.conf
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -I$(TOP)/include -I. \
		$(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(SOURCES)

$(O)/amd-brs-ext.1: amd-brs-ext.1.in $(TOP)/dkms.conf
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

install: all
	install -D -m 755 $(O)/amd-brs-ext "$(COMMAND)"
	install -D -m 644 $(O)/amd-brs-ext.1 "$(MANUAL)"

uninstall:
	rm -f "$(COMMAND)" "$(MANUAL)"
