// SPDX-License-Identifier: GPL-2.0-only

#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "kernel/log.h"
#include "pmu/parameter.h"

static enum abx_adopt_mode mode = ABX_ADOPT_REFUSED;

/* kstrtobool() goes by the first letter, and would take "none" for N and "always" for nothing. */
static const struct {
	const char *word;
	enum abx_adopt_mode mode;
} spellings[] = {
	{ "N", ABX_ADOPT_NONE },	{ "Y", ABX_ADOPT_REFUSED },	{ "all", ABX_ADOPT_ALL },
	{ "0", ABX_ADOPT_NONE },	{ "1", ABX_ADOPT_REFUSED },
	{ "no", ABX_ADOPT_NONE },	{ "yes", ABX_ADOPT_REFUSED },
	{ "off", ABX_ADOPT_NONE },	{ "on", ABX_ADOPT_REFUSED },
	{ "false", ABX_ADOPT_NONE },	{ "true", ABX_ADOPT_REFUSED },
};

enum abx_adopt_mode abx_adopt_mode(void)
{
	return READ_ONCE(mode);
}

static int set_mode(const char *text, const struct kernel_param *parameter)
{
	const char *word = text ?: "Y";
	size_t length = strlen(word);
	unsigned int i;

	if (length && word[length - 1] == '\n')
		length--;
	for (i = 0; i < ARRAY_SIZE(spellings); i++) {
		if (strlen(spellings[i].word) == length &&
		    !strncasecmp(word, spellings[i].word, length)) {
			WRITE_ONCE(mode, spellings[i].mode);
			return 0;
		}
	}
	return abx_refuse(-EINVAL, "that is no value for adopt; use Y, N or all");
}

/* The first spellings are in the order of the modes. */
static int get_mode(char *buffer, const struct kernel_param *parameter)
{
	return sprintf(buffer, "%s\n", spellings[abx_adopt_mode()].word);
}

static const struct kernel_param_ops mode_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_mode,
	.get = get_mode,
};

module_param_cb(adopt, &mode_ops, NULL, 0644);
MODULE_PARM_DESC(adopt, "Serve requests for the cpu and IBS PMUs: those that the kernel refuses (Y, the default), none (N), or all");
