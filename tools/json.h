/* SPDX-License-Identifier: GPL-2.0-only */
/* Print one JSON value, piece by piece. A name is NULL at the top and within an array. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>

void json_begin(const char *name, char bracket);
void json_end(char bracket);

/* A @value of NULL is printed as null. */
void json_string(const char *name, const char *value);
void json_number(const char *name, long value);
void json_bool(const char *name, bool value);

#endif
