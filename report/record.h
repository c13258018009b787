/* The records of docs/json.md, held as jansson values.
 *
 * In memory a string is any bytes, so that a file name stays usable; record_write makes it UTF-8.
 */
#ifndef CUDACHECK_REPORT_RECORD_H
#define CUDACHECK_REPORT_RECORD_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A member's value; NULL or 0 when it or `object` is absent. */
const char *record_text(const json_t *object, const char *name);
long long record_number(const json_t *object, const char *name);

/* Copies `text` into a member. NULL sets nothing. */
void record_set_text(json_t *object, const char *name, const char *text);

bool record_is_finding(const json_t *record);

/* Writes one line of ASCII. */
bool record_write(const json_t *record, FILE *out);

/* A finding's own stack at index 0, then those of its related places; NULL past the last. */
json_t *finding_stack(const json_t *finding, size_t index);

/* NULL for code outside any module. */
const json_t *frame_module(const json_t *finding, const json_t *frame);

/* False when the frame has no offset, or one that is not hex. */
bool frame_offset(const json_t *frame, uint64_t *offset);

bool frame_has_line(const json_t *frame);

/* The exact bytes of a module's path, for the caller to free. */
char *module_path(const json_t *module);

#endif
