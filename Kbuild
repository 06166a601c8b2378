# SPDX-License-Identifier: GPL-2.0-only

# Written by "make install", so that DKMS keeps the choice for later kernels.
-include $(src)/options.mk

CONFIG_AMD_BRS_EXT_BRS ?= y
CONFIG_AMD_BRS_EXT_LBR ?= y
CONFIG_AMD_BRS_EXT_IBS ?= y

$(foreach part,BRS LBR IBS,$(if $(filter y n,$(CONFIG_AMD_BRS_EXT_$(part))),, \
	$(error CONFIG_AMD_BRS_EXT_$(part) must be y or n)))

in = $(addprefix $(1)/,$(2))

parts-y := main power \
	$(call in,pmu,pmu open adopt parameter precise group wrappers) \
	$(call in,pmu,sysfs stock_files holders timing) \
	$(call in,branch,sampler sampler_carrier branch_sample needs turns rewind text) \
	$(call in,branch,branch coexist hooks guest) \
	$(call in,event,carrier sample wait tally) \
	$(call in,decode,filter origin) \
	$(call in,kernel,check cpu_pmu counters skip perf_core frames traps hook linger symbols)
parts-$(CONFIG_AMD_BRS_EXT_BRS) += $(call in,branch,brs brs_idle)
parts-$(CONFIG_AMD_BRS_EXT_LBR) += \
	$(call in,branch,lbr lbr_select lbr_stack lbr_marker lbr_sharing lbr_hooks) \
	$(call in,branch,recorder fatal history snapshot)
parts-$(CONFIG_AMD_BRS_EXT_IBS) += pmu/adopt_ibs $(call in,ibs,ibs ibs_carrier ibs_sample) \
	$(call in,decode,ibs_period ibs_memory)

obj-m := amd_brs_ext.o
amd_brs_ext-y := $(parts-y:%=src/%.o)

ccflags-y := -I$(src)/include -I$(src)/src -I$(obj)/generated \
	     -DABX_VERSION='"$(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)"'
ccflags-$(CONFIG_AMD_BRS_EXT_BRS) += -DCONFIG_AMD_BRS_EXT_BRS=1
ccflags-$(CONFIG_AMD_BRS_EXT_LBR) += -DCONFIG_AMD_BRS_EXT_LBR=1
ccflags-$(CONFIG_AMD_BRS_EXT_IBS) += -DCONFIG_AMD_BRS_EXT_IBS=1

# src/kernel/probes/NAME.c asks the kernel's headers one question. If it compiles,
# probes.h defines HAVE_NAME; if not, generated/NAME.log says why.
probes := $(basename $(notdir $(wildcard $(src)/src/kernel/probes/*.c)))
answers := $(probes:%=generated/%.answer)
targets += $(answers)
clean-files := generated

quiet_cmd_probe = PROBE   $*
      cmd_probe = mkdir -p $(@D); echo '/* $(KERNELRELEASE) */' >$@;			\
	if $(CC) $(c_flags) -Werror=implicit-function-declaration			\
		-Werror=incompatible-pointer-types -Wno-missing-prototypes		\
		-Wno-missing-declarations -fsyntax-only $< 2>$(@:.answer=.log);		\
	then echo "$(pound)define HAVE_$$(echo $* | tr a-z A-Z) 1" >>$@; fi

$(obj)/generated/%.answer: $(src)/src/kernel/probes/%.c $(objtree)/include/config/auto.conf FORCE
	$(call if_changed,probe)

$(obj)/generated/probes.h: $(addprefix $(obj)/,$(answers))
	$(Q)cat $^ >$@

$(addprefix $(obj)/,$(amd_brs_ext-y)): $(obj)/generated/probes.h
