// SPDX-License-Identifier: GPL-2.0-only
/* Loads that are real programs, or are shaped like one. */
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/report.h"
#include "lib/task.h"
#include "loads.h"

#define WORKERS		4
#define REQUESTS	400

void database(void)
{
	static const char script[] =
		"create table t(id integer primary key, name text, price real);\n"
		"create index by_name on t(name);\n"
		"with recursive n(i) as (select 1 union all select i + 1 from n where i < 2000)\n"
		"  insert into t select i, printf('%x', i * 7919 % 4099), i / 7.0 from n;\n"
		"select substr(name, 1, 1), sum(price) from t group by 1 order by 2;";
	sqlite3 *db;

	require(!sqlite3_open(":memory:", &db) && !sqlite3_exec(db, script, NULL, NULL, NULL) &&
		!sqlite3_close(db), "SQLite runs");
}

void compiler(void)
{
	pid_t child = must_fork();

	if (!child) {
		execlp("gcc", "gcc", "-fsyntax-only", "/work/tools/workloads/check.c", NULL);
		_exit(1);
	}
	reap(child);
}

static void *serve(void *socket)
{
	char text[1024];
	ssize_t size;

	while ((size = read((intptr_t)socket, text, sizeof(text) - 1)) > 0) {
		double price;
		int length = 0;

		text[size] = '\0';
		price = strtod(text + sizeof("GET"), NULL);
		for (int line = 0; line < 12; line++)
			length +=
				sprintf(text + length, "item %d costs %.2f\n", line, price * line);
		require(write((intptr_t)socket, text, length) == length, "the server answers");
	}
	close((intptr_t)socket);
	return NULL;
}

void threaded_server(void)
{
	pthread_t workers[WORKERS];
	int ends[WORKERS][2];
	char answer[1024];

	for (int i = 0; i < WORKERS; i++)
		require(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends[i]) &&
			!pthread_create(&workers[i], NULL, serve, (void *)(intptr_t)ends[i][1]),
			"a worker starts");
	for (int i = 0; i < REQUESTS; i++)
		require(dprintf(ends[i % WORKERS][0], "GET %d.5", i) > 0 &&
			read(ends[i % WORKERS][0], answer, sizeof(answer)) > 0, "a request is served");
	for (int i = 0; i < WORKERS; i++) {
		close(ends[i][0]);
		pthread_join(workers[i], NULL);
	}
}
