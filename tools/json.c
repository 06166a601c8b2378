// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "json.h"

static unsigned int depth;
static bool follows_value;

/* Our strings are ASCII. Any other byte is taken for Latin-1, so the output is always valid. */
static void quote(const char *text)
{
	putchar('"');
	for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
		if (*byte < ' ' || *byte > '~')
			printf("\\u%04x", *byte);
		else
			printf(*byte == '"' || *byte == '\\' ? "\\%c" : "%c", *byte);
	}
	putchar('"');
}

static void begin_value(const char *name)
{
	if (depth)
		printf("%s\n%*s", follows_value ? "," : "", 2 * depth, "");
	if (name) {
		quote(name);
		fputs(": ", stdout);
	}
	follows_value = true;
}

void json_begin(const char *name, char bracket)
{
	begin_value(name);
	putchar(bracket);
	depth++;
	follows_value = false;
}

void json_end(char bracket)
{
	depth--;
	if (follows_value)
		printf("\n%*s", 2 * depth, "");
	printf(depth ? "%c" : "%c\n", bracket);
	follows_value = true;
}

void json_string(const char *name, const char *value)
{
	begin_value(name);
	if (value)
		quote(value);
	else
		fputs("null", stdout);
}

void json_number(const char *name, long value)
{
	begin_value(name);
	printf("%ld", value);
}

void json_bool(const char *name, bool value)
{
	begin_value(name);
	fputs(value ? "true" : "false", stdout);
}
