// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kmsg.h"
#include "report.h"

#define PREFIX		";amd_brs_ext: "
#define RECORD_MAX	2048

static int kmsg = -1;
static char last_line[RECORD_MAX];

void kmsg_mark(void)
{
	if (kmsg < 0)
		kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	require(kmsg >= 0 && lseek(kmsg, 0, SEEK_END) >= 0, "open the kernel log");
	last_line[0] = '\0';
}

static bool comes_late(const char *text)
{
	return strstr(text, "gets no samples") || strstr(text, "is not precise");
}

static int count_lines(bool with_late)
{
	char record[RECORD_MAX];
	ssize_t size;
	int lines = 0;

	while ((size = read(kmsg, record, sizeof(record) - 1)) > 0) {
		const char *text;

		record[size] = '\0';
		record[strcspn(record, "\n")] = '\0';
		text = strstr(record, PREFIX);
		if (text && (with_late || !comes_late(text))) {
			strcpy(last_line, text + strlen(PREFIX));
			lines++;
		}
	}
	require(errno == EAGAIN, "read the kernel log");
	return lines;
}

int kmsg_new_lines(void)
{
	return count_lines(true);
}

int kmsg_new_answers(void)
{
	return count_lines(false);
}

const char *kmsg_last_line(void)
{
	return last_line;
}

bool was_refused(int result, int error, const char *word)
{
	int got = result < 0 ? errno : 0;
	int lines = kmsg_new_lines();
	const char *cure = strstr(last_line, "; ");

	if (got == error && lines == 1 && cure && cure[2] && strcasestr(last_line, word))
		return true;
	note("%s, with %d log lines: %s", strerror(got), lines, last_line);
	return false;
}
