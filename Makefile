# SPDX-License-Identifier: GPL-2.0-only
# Targets for people. Kbuild says what goes into the module.

KDIR ?= /lib/modules/$(shell uname -r)/build
export MINUTES ?= 30

.PHONY: module clean help install uninstall dist deb rpm demo lint check test test-full soak bench

module:		## build amd_brs_ext.ko against KDIR
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

clean:		## remove what the build made
	$(MAKE) -C $(KDIR) M=$(CURDIR) clean

install:	## register, build and install it through DKMS (as root)
uninstall:	## remove all that install left (as root)
dist:		## make a tarball for "dkms add"
deb:		## make the amd-brs-ext-dkms package for Debian and Ubuntu
rpm:		## make the same package for RHEL
demo:		## profile a program on an emulated Zen3
lint:		## run checkpatch, shellcheck, sparse and W=1
install uninstall dist deb rpm demo lint:
	@scripts/$@

check:		## the edit loop: the host tests and one emulated machine
	@tests/run -k 6.1 -c zen3 host sampling scopes counting privacy scheduling turns adoption ibs

test:		## run the tests, in emulated machines
	@tests/run

test-full:	## run every test on every kernel
	@tests/run --full

soak:		## fuzz the module for MINUTES on each emulated CPU
	@tests/soak "$$MINUTES"

bench:		## count its cost beside the kernel's own driver
	@tests/bench

help:		## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 12
