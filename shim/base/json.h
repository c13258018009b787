/* Writes JSON. The caller adds brackets and numbers itself. */
#ifndef CUDACHECK_SHIM_BASE_JSON_H
#define CUDACHECK_SHIM_BASE_JSON_H

#include "shim/base/text.h"

/* Adds a comma, unless an object or a list has just been opened. */
void json_separate(Text *json);

/* In a list, `key` is NULL. */
void json_key(Text *json, const char *key);

/* A byte that is not UTF-8 becomes U+FFFD. Returns false if one did. */
bool json_string(Text *json, const char *key, const char *string);

/* Opens a record with the members that all have; see docs/json.md. */
void json_begin_record(Text *json, const char *type, const char *message);

#endif
