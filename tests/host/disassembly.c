// SPDX-License-Identifier: GPL-2.0-only
/* Hold the classifier against "objdump -d -w -M intel", read from standard input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classify.h"
#include "lib/report.h"

struct line {
	u64 address, target;
	u8 bytes[16];
	unsigned int size;
	enum abx_branch branch;
	bool direct, fusable;
};

static unsigned long wrong, pairs, seen[ABX_NO_BRANCH + 1];
static bool is_64bit;

/* @list is words, each between spaces. */
static bool is_among(const char *word, const char *list)
{
	char padded[64];

	snprintf(padded, sizeof(padded), " %s ", word);
	return strstr(list, padded);
}

static bool is_prefix(const char *word)
{
	return !strncmp(word, "rex", 3) ||
	       is_among(word, " bnd notrack rep repz repnz lock xacquire xrelease ") ||
	       is_among(word, " cs ds es fs gs ss data16 addr16 addr32 ");
}

static enum abx_branch branch_named(const char *name, const char *operand, bool direct)
{
	bool far_direct = operand && !strncmp(operand, "0x", 2) && strchr(operand, ':');

	if (!strncmp(name, "jmp", 3))
		return direct || far_direct ? ABX_JUMP : ABX_IND_JUMP;
	if (!strncmp(name, "call", 4))
		return direct || far_direct ? ABX_CALL : ABX_IND_CALL;
	if (name[0] == 'j' || !strncmp(name, "loop", 4))
		return ABX_COND;
	if (!strncmp(name, "ret", 3))
		return ABX_RET;
	if (!strncmp(name, "iret", 4))
		return ABX_IRET;
	if (!strncmp(name, "sysret", 6) || !strncmp(name, "sysexit", 7))
		return ABX_SYSRET;
	if (is_among(name, " syscall sysenter "))
		return ABX_SYSCALL;
	return is_among(name, " int int3 into ") ? ABX_INT : ABX_NO_BRANCH;
}

/* Return: false for what is no instruction, such as a heading or data. */
static bool parse(char *text, struct line *line)
{
	char *address = strtok(text, "\t"), *bytes = strtok(NULL, "\t"), *name, *operand, *end;

	name = strtok(NULL, "\n");
	if (!name || strstr(name, "(bad)") || name[0] == '.')
		return false;
	*line = (struct line) { .address = strtoull(address, NULL, 16) };
	for (; line->size < sizeof(line->bytes); bytes = end, line->size++) {
		line->bytes[line->size] = strtoul(bytes, &end, 16);
		if (end == bytes)
			break;
	}

	for (name = strtok(name, " "); name && is_prefix(name);)
		name = strtok(NULL, " ");
	if (!name)
		return false;
	operand = strtok(NULL, " ");
	if (operand) {
		line->target = strtoull(operand, &end, 16);
		line->direct = !*end;
	}
	line->branch = branch_named(name, operand, line->direct);
	line->direct &= line->branch == ABX_COND || line->branch == ABX_JUMP ||
			line->branch == ABX_CALL;
	/* Only data that is taken for code has a branch with a 16-bit displacement. */
	if (line->direct && line->size > 2 && line->bytes[0] == 0x66 && line->size < 6)
		return false;
	line->fusable = is_among(name, " add or adc sbb and sub xor cmp test inc dec ");
	return true;
}

static void expect(const u8 *code, unsigned int size, struct abx_record record,
		   enum abx_branch branch, u64 from)
{
	u64 address = record.from;
	enum abx_branch got = classify(code, size, is_64bit, &record);

	if ((got != branch || record.from != from || window.wanted > size) && wrong++ < 10)
		note("%llx: got %d from %llx, not %d from %llx", address, got, record.from, branch,
		     from);
}

/* It may not even try to read past the instruction, or the pair. */
static void compare(const struct line *line, const struct line *next)
{
	struct abx_record record = { .from = line->address, .to = line->target };
	unsigned int size = line->size;
	u8 code[32];

	memcpy(code, line->bytes, line->size);
	if (line->fusable) {
		memcpy(code + size, next->bytes, next->size);
		size += next->size;
		record.to = next->target;
	}

	if (line->fusable && next->branch == ABX_COND) {
		expect(code, size, record, ABX_COND, next->address);
		pairs++;
	} else {
		expect(code, size, record, line->branch, line->address);
		seen[line->branch]++;
	}

	/* An interrupt that arrives just before a direct branch leads elsewhere. */
	record.to++;
	if (line->direct || line->fusable)
		expect(code, size, record, ABX_NO_BRANCH, line->address);
}

int main(int argc, char **argv)
{
	struct line line = {}, next;
	unsigned long total = 0;
	char *text = NULL;
	size_t room = 0;

	require(argc == 2, "the listing has a name");
	while (getline(&text, &room, stdin) > 0) {
		if (strstr(text, "file format"))
			is_64bit = strstr(text, "elf64");
		if (!parse(text, &next))
			continue;
		if (line.size && line.address + line.size == next.address) {
			compare(&line, &next);
			total++;
		}
		line = next;
	}
	free(text);

	note("%lu instructions, %lu fused pairs", total, pairs);
	check(total > 100000 && pairs && seen[ABX_COND] && seen[ABX_JUMP] && seen[ABX_IND_JUMP] &&
	      seen[ABX_CALL] && seen[ABX_IND_CALL] && seen[ABX_RET],
	      "%s has branches of every near kind", argv[1]);
	check(!wrong, "the classifier agrees with objdump on all of %s", argv[1]);
	return 0;
}
